import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4))
fast = torch.compile(net, fullgraph=True)
for epoch in range(12):
    for module in net.modules():
        if isinstance(module, nn.BatchNorm1d):
            module.momentum = 0.5 * 0.8**epoch
    fast(torch.randn(3, 4))
