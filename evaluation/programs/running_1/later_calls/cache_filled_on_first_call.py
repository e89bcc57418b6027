import torch
from torch import nn


class Rope(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = None

    def forward(self, x):
        if self.table is None:
            self.table = x.detach().cos()
        elif self.table.sum() > 100:
            return x
        return x * self.table


fast = torch.compile(Rope(), fullgraph=True)
fast(torch.randn(3))
fast(torch.randn(3))
