import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.t = 0

    def forward(self, x):
        self.t += 1
        return x * self.t


net = Net()
fast = torch.compile(net, fullgraph=True)
for _ in range(6):
    net.t = 0
    for _ in range(3):
        fast(torch.randn(2))
