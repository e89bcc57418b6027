import enum
import torch

class Axis(enum.IntEnum):
    ROWS = 0


def step(x):
    return x.sum(Axis.ROWS)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
