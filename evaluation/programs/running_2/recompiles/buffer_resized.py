import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("table", torch.ones(2))

    def forward(self, x):
        return x * self.table.sum()


net = Net()
fast = torch.compile(net, fullgraph=True)
for n in range(2, 13):
    net.table = torch.ones(n)
    fast(torch.randn(2))
