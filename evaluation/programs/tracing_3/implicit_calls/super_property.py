import torch
from torch import nn


class Base(nn.Module):
    @property
    def scale(self):
        return 2


class Net(Base):
    @property
    def scale(self):
        return super().scale + 1

    def forward(self, x):
        return x * self.scale


torch.compile(Net(), fullgraph=True)(torch.randn(4))
