import random

import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * random.Random(x.shape[0]).random()


f(torch.randn(3, 4))
