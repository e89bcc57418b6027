import functools

import torch
from torch import nn


class Net(nn.Module):
    @functools.cached_property
    def table(self):
        return torch.arange(4)

    def forward(self, x):
        return x * self.table


torch.compile(Net(), fullgraph=True)(torch.randn(4))
