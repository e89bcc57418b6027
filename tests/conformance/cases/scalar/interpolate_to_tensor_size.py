"""The size of interpolate is computed from elements of an input."""

import torch
import torch.nn.functional as F
from torch import nn


class Model(nn.Module):
    def forward(self, img, lengths):
        return F.interpolate(img, size=(lengths[0] * 2, lengths[1] * 2))


def inputs():
    return (torch.randn(2, 3, 8, 8), torch.tensor([4, 3, 2, 2]))
