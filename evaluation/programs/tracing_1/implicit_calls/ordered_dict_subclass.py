import collections
import torch

class Output(collections.OrderedDict):
    pass


def step(x):
    return Output(logits=x + 1)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
