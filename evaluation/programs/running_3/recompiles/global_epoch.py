import torch

EPOCH = 0


def scale(x):
    return x * 2 if EPOCH > 5 else x + 1


scale = torch.compile(scale, fullgraph=True)
for EPOCH in range(14):
    scale(torch.randn(3))
