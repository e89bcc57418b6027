import collections

import torch

defaults = {"scale": 2}


@torch.compile(fullgraph=True)
def f(x):
    return x * collections.ChainMap({"shift": 1}, defaults)["scale"]


f(torch.randn(3, 4))
