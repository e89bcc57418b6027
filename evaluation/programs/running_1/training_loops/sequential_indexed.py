import torch
from torch import nn

net = torch.compile(nn.Sequential(nn.Linear(4, 4), nn.ReLU()), fullgraph=True)
net(torch.randn(2, 4))
first = net[0]
