import torch
from torch import nn

net = torch.compile(
    nn.Sequential(nn.Conv2d(3, 4, 3, padding=1), nn.ReLU()), dynamic=False, fullgraph=True
)
for size in range(8, 40, 2):
    net(torch.randn(2, 3, size, size)).sum().backward()
