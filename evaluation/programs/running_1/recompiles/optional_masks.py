import itertools

import torch


def attend(x, a=None, b=None, c=None, d=None):
    for extra in (a, b, c, d):
        if extra is not None:
            x = x + extra
    return x * 2


fast = torch.compile(attend, fullgraph=True)
for extras in itertools.product([None, torch.randn(3)], repeat=4):
    fast(torch.randn(3), *extras)
