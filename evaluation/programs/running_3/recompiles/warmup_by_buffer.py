import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 4)
        self.register_buffer("step", torch.zeros(()))

    def forward(self, x):
        return self.layer(x) * (self.step / 100).clamp(max=1)


net = Net()
fast = torch.compile(net, fullgraph=True)
for step in range(20):
    net.step.fill_(step)
    fast(torch.randn(2, 4)).sum().backward()
