import torch
from torch import nn

net = torch.compile(nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1)), fullgraph=True)
x = torch.randn(5, 4).requires_grad_()
(slope,) = torch.autograd.grad(net(x).sum(), x)
net((x + 0.1 * slope.sign()).detach()).sum().backward()
