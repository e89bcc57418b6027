import torch
from torch import nn

net = torch.compile(nn.Sequential(nn.Linear(4, 4), nn.Flatten(0)), fullgraph=True)
with torch.inference_mode():
    net(torch.randn(2, 4))
