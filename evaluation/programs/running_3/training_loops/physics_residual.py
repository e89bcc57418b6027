import torch
from torch import nn

net = torch.compile(nn.Sequential(nn.Linear(1, 8), nn.Tanh(), nn.Linear(8, 1)), fullgraph=True)
x = torch.rand(5, 1, requires_grad=True)
u = net(x)
(slope,) = torch.autograd.grad(u.sum(), x, create_graph=True)
(slope - u).square().mean().backward()
