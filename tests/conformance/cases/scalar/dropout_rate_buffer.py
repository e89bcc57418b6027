"""A buffer is the dropout probability."""

import torch
import torch.nn.functional as F
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("rate", torch.tensor(0.1))

    def forward(self, x):
        return F.dropout(x, p=self.rate)


def inputs():
    return (torch.randn(4, 4),)
