"""A helper recovers the batch size with true division, from sizes passed to it."""

import torch
from torch import nn


def merge_windows(windows, size, height, width):
    batch = int(windows.shape[0] / (height * width / size / size))
    return windows.view(batch, height, width)


class Model(nn.Module):
    def forward(self, windows):
        return merge_windows(windows, 2, 4, 6).relu()


def inputs():
    return (torch.randn(18, 2, 2),)


def other_inputs():
    return (torch.randn(30, 2, 2),)
