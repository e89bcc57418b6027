"""A helper leaves the batch size to view(-1, ...)."""

import torch
from torch import nn


def merge_windows(windows, height, width):
    return windows.view(-1, height, width)


class Model(nn.Module):
    def forward(self, windows):
        return merge_windows(windows, 4, 6).relu()


def inputs():
    return (torch.randn(18, 2, 2),)


def other_inputs():
    return (torch.randn(30, 2, 2),)
