import torch

RING = [1]
RING.append(RING)


def step(x):
    return x * RING[0]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
