import sys

import torch


@torch.compile(fullgraph=True)
def f(x):
    try:
        [][0]
    except IndexError:
        return x + (sys.exc_info()[0] is IndexError)


f(torch.randn(3, 4))
