import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4))
fast = torch.compile(net, fullgraph=True)
for step in range(4):
    out = fast(torch.randn(3, 4))
    loss = out.abs().mean()
    if step >= 2:
        loss = loss * torch.autograd.grad(loss, net[2].weight, retain_graph=True)[0].norm()
    loss.backward()
