import torch
from torch import nn


class Net(nn.Module):
    def forward(self, x):
        return x * self.table.sum()


net = Net()
fast = torch.compile(net, fullgraph=True)
for n in range(2, 13):
    net.table = torch.ones(n)
    fast(torch.randn(2))
