import random

import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[random.sample(range(3), 2)]


f(torch.randn(3, 4))
