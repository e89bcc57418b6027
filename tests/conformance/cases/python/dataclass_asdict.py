"""dataclasses.asdict copies a field that holds a tensor."""

import dataclasses

import torch
from torch import nn


@dataclasses.dataclass
class State:
    hidden: torch.Tensor


class Model(nn.Module):
    def forward(self, x):
        return dataclasses.asdict(State(x * 2))["hidden"]


def inputs():
    return (torch.randn(4, 4),)
