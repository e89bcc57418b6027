import torch
from torch import nn

encoder, heads = (
    torch.compile(nn.Sequential(nn.Linear(4, 4), nn.ReLU()), fullgraph=True),
    [nn.Linear(4, 1) for _ in range(2)],
)
features = encoder(torch.randn(3, 4))
heads[0](features).sum().backward()
heads[1](features.detach()).sum().backward()
