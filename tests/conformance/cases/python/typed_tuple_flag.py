"""The Python flag of a NamedTuple is tested beside its tensor."""

from typing import NamedTuple

import torch
from torch import nn


class Step(NamedTuple):
    state: torch.Tensor
    done: bool


def advance(state):
    return Step(torch.tanh(state), state.size(0) > 8)


class Model(nn.Module):
    def forward(self, x):
        step = advance(x)
        return step.state if step.done else step.state * 2


def inputs():
    return (torch.randn(2, 4),)
