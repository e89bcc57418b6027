import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Linear(4, 1))
fast, optimizer = torch.compile(net, fullgraph=True), torch.optim.SGD(net.parameters(), lr=0.1)
for _ in range(3):
    x = torch.randn(3, 4)
    fast(x).mean().backward()
    with torch.no_grad():
        for p in net.parameters():
            p.add_(p.grad, alpha=0.05)
    optimizer.zero_grad()
    fast(x).mean().backward()
    optimizer.step()
