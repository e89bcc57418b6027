"""The repeat count is arithmetic on sizes."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, queries, keys):
        keys = torch.repeat_interleave(keys, queries.size(1) // keys.size(1), dim=1)
        return queries * keys


def inputs():
    return torch.randn(2, 4), torch.randn(2, 2)
