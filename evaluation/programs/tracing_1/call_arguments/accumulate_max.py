import itertools
import torch


def step(x):
    return list(itertools.accumulate(x.unbind(0), torch.maximum))[-1]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
