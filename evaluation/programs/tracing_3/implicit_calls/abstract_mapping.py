import collections

import torch

from collections.abc import Mapping


class Options(Mapping):
    def __init__(self, **held):
        self.held = held

    def __getitem__(self, key):
        return self.held[key]

    def __iter__(self):
        return iter(self.held)

    def __len__(self):
        return len(self.held)


options = Options(dim=0)


@torch.compile(fullgraph=True)
def f(x):
    return x.sum(**options)


f(torch.randn(3, 4))
