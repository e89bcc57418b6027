import torch
from torch import nn


class Child(nn.Module):
    def __getattribute__(self, name):
        return super().__getattribute__(name)

    def forward(self, x):
        return x * 2


child = Child()


@torch.compile(fullgraph=True)
def f(x):
    return child(x)


f(torch.randn(3, 4))
