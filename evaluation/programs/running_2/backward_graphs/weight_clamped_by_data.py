import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(4))
        self.first = nn.Linear(4, 4)

    def forward(self, x):
        self.gain.data.clamp_(0, 2)
        return self.first(x) * self.gain


torch.compile(Net(), fullgraph=True)(torch.randn(2, 4)).sum().backward()
