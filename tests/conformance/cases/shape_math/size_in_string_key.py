"""A size is turned into a string to choose a layer."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.heads = nn.ModuleDict({"8": nn.Identity(), "16": nn.Identity()})

    def forward(self, img):
        return self.heads[str(img.size(-1))](img) + 1


def inputs():
    return (torch.randn(2, 3, 8, 8),)


def other_inputs():
    return (torch.randn(2, 3, 16, 16),)
