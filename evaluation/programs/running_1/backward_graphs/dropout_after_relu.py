import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Dropout(0.5, inplace=True))
torch.compile(net, fullgraph=True)(torch.randn(2, 4))
