import torch

BUFFER = bytearray(4)


def step(x):
    BUFFER[0] = 1
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
