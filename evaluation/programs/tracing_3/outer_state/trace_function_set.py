import sys

import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1


sys.setrecursionlimit(5000)
f(torch.randn(4))
