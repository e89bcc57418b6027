import math

import torch


def grid(x):
    side = math.isqrt(x.shape[1])
    return x.view(-1, side, side)


grid = torch.compile(grid, fullgraph=True)
for n in (4, 6, 8):
    grid(torch.randn(n, 16))
