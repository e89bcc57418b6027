import dataclasses

import torch


@dataclasses.dataclass
class Box:
    width: int
    height: int


box = Box(1, 2)


@torch.compile(fullgraph=True)
def f(x):
    match box:
        case Box(1, height):
            return x * height
    return x


f(torch.randn(3, 4))
