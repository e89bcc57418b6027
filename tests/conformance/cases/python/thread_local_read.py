"""A setting is read from thread-local storage."""

import threading

import torch
from torch import nn

STATE = threading.local()
STATE.gain = 2


class Model(nn.Module):
    def forward(self, x):
        return torch.relu(x) * STATE.gain


def inputs():
    return (torch.randn(2, 4),)
