import enum
import torch

class Mode(enum.Enum):
    A = 1


def step(x):
    return x * Mode["A"].value * len(list(Mode))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
