"""A number read from a tensor sizes a new tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, lengths):
        longest = torch.max(lengths).item()
        steps = torch.arange(longest)
        return steps[None] < lengths[:, None]


def inputs():
    return (torch.randint(2, 6, (3,)),)
