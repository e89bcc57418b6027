"""A tensor field of a dataclass is tested."""

from dataclasses import dataclass

import torch
from torch import nn


@dataclass
class Routed:
    hidden: torch.Tensor
    overflow: torch.Tensor


def route(x):
    return Routed(hidden=torch.tanh(x), overflow=torch.sum(x > 1))


class Model(nn.Module):
    def forward(self, x):
        routed = route(x)
        if routed.overflow:
            return routed.hidden / 2
        return routed.hidden


def inputs():
    return (torch.randn(2, 4),)
