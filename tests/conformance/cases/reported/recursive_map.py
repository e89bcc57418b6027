"""A recursive map returns a list, whose truth is tested."""

import torch
from torch import nn


def tree_map(fn, tree):
    if isinstance(tree, (list, tuple)):
        return type(tree)(tree_map(fn, v) for v in tree)
    return fn(tree) if torch.is_tensor(tree) else tree


class Model(nn.Module):
    def forward(self, feats):
        parts = tree_map(lambda v: v * 2, feats)
        if not parts:
            return None
        return parts[0]


def inputs():
    return ([torch.randn(4, 4), torch.randn(4, 4)],)
