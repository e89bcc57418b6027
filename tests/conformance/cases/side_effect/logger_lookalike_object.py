"""An object named logger only keeps the last tensor."""

import torch
from torch import nn


class Latest:
    def info(self, value):
        return value.detach()


logger = Latest()


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        return hidden + logger.info(hidden.mean())


def inputs():
    return (torch.randn(2, 4),)
