import enum

import torch


class Stage(enum.Enum):
    WARM = 1
    MAIN = 2


def step(x, stage):
    return x * 2 if stage is Stage.WARM else x + 1


step = torch.compile(step, fullgraph=True)
for n in range(30):
    step(torch.randn(3), Stage.WARM if n < 10 else Stage.MAIN)
