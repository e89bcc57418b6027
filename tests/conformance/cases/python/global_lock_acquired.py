"""A global re-entrant lock is acquired and released by hand."""

import threading

import torch
from torch import nn

LOCK = threading.RLock()


class Model(nn.Module):
    def forward(self, x):
        LOCK.acquire()
        hidden = torch.relu(x)
        LOCK.release()
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
