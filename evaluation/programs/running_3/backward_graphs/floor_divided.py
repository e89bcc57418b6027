import torch
from torch import nn

layer = nn.Linear(4, 4)
torch.compile(lambda x: layer(x) // 2, fullgraph=True)(torch.randn(2, 4))
