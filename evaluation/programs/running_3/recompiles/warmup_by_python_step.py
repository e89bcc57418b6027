import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 4)
        self.step = 0

    def forward(self, x):
        return self.layer(x) * min(1.0, self.step / 100)


net = Net()
fast = torch.compile(net, fullgraph=True)
for step in range(20):
    net.step = step
    fast(torch.randn(2, 4)).sum().backward()
