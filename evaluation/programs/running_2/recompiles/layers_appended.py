import torch
from torch import nn

net = nn.Sequential()
fast = torch.compile(net, fullgraph=True)
for _ in range(11):
    net.append(nn.Linear(4, 4))
    fast(torch.randn(2, 4))
