"""A mask write names a column too."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        boxes = torch.sigmoid(x)
        narrow = boxes[:, 2] < 0.5
        boxes[narrow, 2] = 0.5
        return boxes


def inputs():
    return (torch.randn(2, 4),)
