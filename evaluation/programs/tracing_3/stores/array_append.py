import array

import torch

counts = array.array("i", [1])


@torch.compile(fullgraph=True)
def f(x):
    counts.append(2)
    return x + 1


f(torch.randn(3, 4))
