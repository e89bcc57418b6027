import torch
from torch import nn

fast = torch.compile(nn.Sequential(nn.Linear(4, 4), nn.Tanh()), fullgraph=True)
losses = [fast(part).mean() for part in torch.randn(8, 4).chunk(4)]
torch.stack(losses).mean().backward()
