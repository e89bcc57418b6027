"""Height and width are sorted."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, img):
        short, long = sorted(img.shape[-2:])
        return img * short / long


def inputs():
    return (torch.randn(2, 3, 8, 8),)


def other_inputs():
    return (torch.randn(2, 3, 10, 6),)
