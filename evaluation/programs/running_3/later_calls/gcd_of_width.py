import math

import torch


def tile(x):
    return x * math.gcd(x.shape[0], 8)


tile = torch.compile(tile, fullgraph=True)
for n in (4, 6, 8):
    tile(torch.randn(n))
