import random

import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + random.gauss(0, 1)


f(torch.randn(3, 4))
