"""torch._check settles a later test of a number read from a tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, lengths):
        longest = torch.max(lengths).item()
        torch._check(longest > 0)
        if longest > 0:
            lengths = lengths + 1
        return lengths * 2


def inputs():
    return (torch.randint(2, 6, (3,)),)
