import torch
from torch import nn

net = torch.compile(nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 2)), fullgraph=True)
for rows in (3, 5):
    out = net(torch.randn(rows, 4))
    out[:, 0].sum().backward(retain_graph=True)
    out[:, 1].sum().backward()
