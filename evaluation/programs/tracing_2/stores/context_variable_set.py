import contextvars
import torch

PHASE = contextvars.ContextVar("phase")


def step(x):
    PHASE.set("forward")
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
