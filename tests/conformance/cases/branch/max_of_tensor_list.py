"""Python's max picks from a list of three tensors."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        peaks = [torch.amax(x), torch.mean(x), torch.std(x)]
        return x / max(peaks)


def inputs():
    return (torch.randn(2, 4),)
