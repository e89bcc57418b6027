"""An observer compares buffers that were registered in a loop."""

import torch
from torch import nn


class Observer(nn.Module):
    def __init__(
        self,
    ):
        super().__init__()
        for name in ("low", "high"):
            self.register_buffer(name, torch.zeros(()))

    def forward(self, x):
        if self.low == self.high:
            return x
        return x.clamp(self.low, self.high)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.observer = Observer()

    def forward(self, x):
        return self.observer(x) + 1


def inputs():
    return (torch.randn(4, 4),)
