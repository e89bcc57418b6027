import torch
from torch import nn

body, head = (
    torch.compile(nn.Sequential(nn.Linear(4, 4), nn.ReLU()), fullgraph=True),
    nn.Sequential(nn.Linear(4, 4), nn.Tanh()),
)
h = body(torch.randn(3, 4))
(slope,) = torch.autograd.grad(head(h).sum(), h, create_graph=True)
slope.square().mean().backward()
