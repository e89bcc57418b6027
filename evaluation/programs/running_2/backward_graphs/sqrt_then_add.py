import torch
from torch import nn

layer = nn.Linear(4, 4)
torch.compile(lambda x: layer(x).abs().sqrt().add_(1e-6), fullgraph=True)(torch.randn(2, 4))
