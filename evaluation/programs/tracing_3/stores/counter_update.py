import collections

import torch

uses = collections.Counter()


@torch.compile(fullgraph=True)
def f(x):
    uses.update(["a", "b"])
    uses["c"] += 1
    return x + 1


f(torch.randn(3, 4))
