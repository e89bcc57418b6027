"""A tensor is formatted with the % operator."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        loss = torch.square(x).mean()
        template = "loss %.3f"
        return loss * len(template % loss)


def inputs():
    return (torch.randn(2, 4),)
