import enum
import torch

class Mode(enum.Enum):
    A = 1


def step(x):
    Mode.A.note = "seen"
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
