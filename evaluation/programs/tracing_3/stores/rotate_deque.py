import collections

import torch

turns = collections.deque([1.0, 2.0, 3.0])


@torch.compile(fullgraph=True)
def f(x):
    turns.rotate(1)
    return x * turns[0]


f(torch.randn(3, 4))
