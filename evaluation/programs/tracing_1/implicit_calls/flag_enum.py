import enum
import torch

class Mode(enum.Flag):
    A = 1
    B = 2


def step(x):
    return x + 1 if Mode.A in (Mode.A | Mode.B) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
