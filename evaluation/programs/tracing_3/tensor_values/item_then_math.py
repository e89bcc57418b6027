import math

import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * math.exp(x.mean().item())


f(torch.randn(3, 4))
