import dataclasses

import torch


@dataclasses.dataclass(frozen=True)
class Key:
    name: str
    size: int


table = {Key("a", 3): 2.0}


@torch.compile(fullgraph=True)
def f(x):
    return x * table[Key("a", x.shape[0])]


f(torch.randn(3, 4))
