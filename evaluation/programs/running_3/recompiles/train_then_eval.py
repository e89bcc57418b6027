import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.Dropout(0.1), nn.BatchNorm1d(4))
fast = torch.compile(net, fullgraph=True)
for epoch in range(10):
    net.train()
    for size in (8, 8, 5):
        fast(torch.randn(size, 4)).sum().backward()
    net.eval()
    with torch.no_grad():
        fast(torch.randn(16, 4))
