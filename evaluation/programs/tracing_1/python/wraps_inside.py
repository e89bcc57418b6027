import functools
import torch

def head(t):
    return t + 1


def step(x):
    @functools.wraps(head)
    def twice(t):
        return head(head(t))
    return twice(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
