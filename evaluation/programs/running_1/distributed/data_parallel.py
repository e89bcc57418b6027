import torch
from torch import nn

torch.compile(nn.DataParallel(nn.Linear(4, 4)), fullgraph=True)(torch.randn(3, 4)).sum().backward()
