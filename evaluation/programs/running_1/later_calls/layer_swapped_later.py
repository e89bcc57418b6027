import torch
from torch import nn


class Checked(nn.Module):
    def forward(self, x):
        return x if x.isfinite().all() else x * 0


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = nn.ReLU()

    def forward(self, x):
        return self.act(x + 1)


net = Net()
fast = torch.compile(net, fullgraph=True)
for _ in range(6):
    fast(torch.randn(3))
net.act = Checked()
fast(torch.randn(3))
