import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.ReLU())
x = torch.randn(5, 4)
torch._dynamo.mark_dynamic(x, 0)
torch.compile(net, fullgraph=True)(x)
