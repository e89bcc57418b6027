import random

import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1, random.Random(0)


f(torch.randn(3, 4))
