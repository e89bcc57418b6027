"""Tensors are returned inside a dataclass, whose optional field is tested."""

from dataclasses import dataclass

import torch
from torch import nn


@dataclass
class Encoded:
    hidden: torch.Tensor
    width: int
    weights: torch.Tensor | None = None


def encode(x):
    return Encoded(torch.tanh(x), x.shape[-1])


class Model(nn.Module):
    def forward(self, x):
        encoded = encode(x)
        if encoded.weights is None and encoded.width > 2:
            return encoded.hidden * 2
        return encoded.hidden


def inputs():
    return (torch.randn(2, 4),)
