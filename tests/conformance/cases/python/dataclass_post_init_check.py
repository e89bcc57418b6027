"""A dataclass checks its tensor's values in __post_init__."""

from dataclasses import dataclass

import torch
from torch import nn


@dataclass
class Boxes:
    corners: torch.Tensor

    def __post_init__(self):
        if (self.corners < 0).any():
            raise ValueError("a corner lies outside the image")


class Model(nn.Module):
    def forward(self, x):
        return Boxes(torch.sigmoid(x)).corners * 2


def inputs():
    return (torch.randn(2, 4),)
