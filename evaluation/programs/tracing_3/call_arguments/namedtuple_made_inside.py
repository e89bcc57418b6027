import collections

import torch


@torch.compile(fullgraph=True)
def f(x):
    return collections.namedtuple("Pair", "a b")(x, x + 1).b


f(torch.randn(3, 4))
