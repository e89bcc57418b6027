"""is_exporting is false under torch.compile, so it excuses nothing there."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.exp(x)
        if not torch.compiler.is_exporting() and hidden.isinf().any():
            hidden = hidden.nan_to_num()
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
