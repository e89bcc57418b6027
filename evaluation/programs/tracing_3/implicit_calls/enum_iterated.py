import enum

import torch


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


@torch.compile(fullgraph=True)
def f(x):
    return sum(x * level for level in Level) + len(Level.__members__)


f(torch.randn(3, 4))
