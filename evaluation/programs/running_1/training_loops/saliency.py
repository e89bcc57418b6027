import torch
from torch import nn

net = torch.compile(nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 1)), fullgraph=True)
x = torch.randn(3, 4, requires_grad=True)
for _ in range(3):
    (slope,) = torch.autograd.grad(net(x).sum(), x)
    x = (x + 0.1 * slope.sign()).detach().requires_grad_()
