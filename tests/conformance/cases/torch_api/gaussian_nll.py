"""gaussian_nll_loss checks its variance."""

import torch
import torch.nn.functional as F
from torch import nn


class Model(nn.Module):
    def forward(self, x, y):
        return F.gaussian_nll_loss(x, y, y.exp())


def inputs():
    return (torch.randn(4, 4), torch.randn(4, 4))
