import dataclasses

import torch


@dataclasses.dataclass
class Pair:
    a: torch.Tensor
    b: torch.Tensor


@torch.compile(fullgraph=True)
def f(x):
    return dataclasses.asdict(Pair(x, x + 1))


f(torch.randn(3, 4))
