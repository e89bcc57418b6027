"""An overflow check runs only on a dtype that the model does not use."""

import torch
from torch import nn


def tame(hidden):
    if hidden.dtype == torch.float16:
        ceiling = torch.where(hidden.isinf().any(), 64000.0, 65504.0)
        hidden = hidden.clamp(-ceiling, ceiling)
    return hidden


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        return tame(x + self.proj(x))


def inputs():
    return (torch.randn(2, 4),)
