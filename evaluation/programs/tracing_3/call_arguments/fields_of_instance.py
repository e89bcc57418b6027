import dataclasses

import torch


@dataclasses.dataclass
class Pair:
    a: torch.Tensor
    b: torch.Tensor


@torch.compile(fullgraph=True)
def f(x):
    pair = Pair(x, x)
    return sum(getattr(pair, each.name) for each in dataclasses.fields(pair))


f(torch.randn(3, 4))
