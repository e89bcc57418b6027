import contextlib
import torch


def step(x):
    with contextlib.suppress(RuntimeError):
        x = x.view(5, -1)
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
