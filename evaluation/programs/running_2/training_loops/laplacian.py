import torch
from torch import nn

net = torch.compile(nn.Sequential(nn.Linear(1, 4), nn.Tanh(), nn.Linear(4, 1)), fullgraph=True)


def slope(y, x):
    return torch.autograd.grad(y, x, torch.ones_like(y), create_graph=True)[0]


x = torch.linspace(0, 1, 5).view(-1, 1).requires_grad_(True)
curvature = slope(slope(net(x), x), x)
