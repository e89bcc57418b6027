import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.Tanh())
torch.compile(net, fullgraph=True)(torch.randn(3, 4)).square().sum().backward(create_graph=True)
sum(p.grad.square().sum() for p in net.parameters()).backward()
