import collections
import torch


def step(x):
    window = collections.deque(iterable=x.unbind(0), maxlen=2)
    return sum(window)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
