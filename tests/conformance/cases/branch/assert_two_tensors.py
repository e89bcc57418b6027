"""An assert joins two tensor conditions with `and`."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        probs = torch.sigmoid(x)
        assert probs.min() >= 0 and probs.max() <= 1, "not a probability"
        return probs.log()


def inputs():
    return (torch.randn(2, 4),)
