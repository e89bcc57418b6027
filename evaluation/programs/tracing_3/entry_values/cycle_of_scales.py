import itertools

import torch

scales = itertools.cycle([1.0, 2.0])


@torch.compile(fullgraph=True)
def f(x):
    return x * next(scales)


f(torch.randn(3, 4))
