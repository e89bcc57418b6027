import torch

from torch.utils.flop_counter import FlopCounterMode


@torch.compile(fullgraph=True)
def f(x):
    return x @ x


with FlopCounterMode(display=False):
    f(torch.randn(4, 4))
