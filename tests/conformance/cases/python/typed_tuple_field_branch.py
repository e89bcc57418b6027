"""A NamedTuple is unpacked, and its tensor is tested."""

from typing import NamedTuple

import torch
from torch import nn


class Step(NamedTuple):
    state: torch.Tensor
    done: torch.Tensor


def advance(state):
    return Step(torch.tanh(state), torch.all(state > 0))


class Model(nn.Module):
    def forward(self, x):
        state, done = advance(x)
        return state if done else state * 2


def inputs():
    return (torch.randn(2, 4),)
