import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(4, 4) for _ in range(11))

    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        return x


net = Net().requires_grad_(False)
fast = torch.compile(net, fullgraph=True)
for layer in reversed(net.layers):
    layer.requires_grad_(True)
    fast(torch.randn(2, 4)).sum().backward()
