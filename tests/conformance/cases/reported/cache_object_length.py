"""A key-value cache answers its length from a shape, and is tested for truth."""

import torch
from torch import nn


class Cache:
    def __init__(self):
        self.keys = []

    def __len__(self):
        return len(self.keys)

    def seen(self):
        return self.keys[0].shape[-2] if self.keys else 0

    def update(self, keys):
        self.keys.append(keys)
        return keys


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x, cache=None):
        if cache is None:
            cache = Cache()
        keys = cache.update(self.proj(x))
        if len(cache) > 0 and cache.seen() > 1:
            keys = keys.cumsum(0)
        return keys


def inputs():
    return (torch.randn(2, 4),)
