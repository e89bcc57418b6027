import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(4, 4), nn.Linear(4, 4)

    def forward(self, x):
        self.first, self.second = self.second, self.first
        return self.first(x)


torch.compile(Net(), fullgraph=True)(torch.randn(4))
