"""A lock guards a layer."""

import threading

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.lock = threading.Lock()

    def forward(self, x):
        hidden = torch.relu(x)
        with self.lock:
            hidden = self.proj(hidden)
        return hidden


def inputs():
    return (torch.randn(2, 4),)
