import inspect
import torch

def head(t, gain=2):
    return t * gain


def step(x):
    bound = inspect.signature(head).bind(x)
    return head(*bound.args)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
