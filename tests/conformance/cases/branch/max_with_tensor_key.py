"""Python's max ranks candidates by a tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        candidates = [torch.relu(x), torch.tanh(x)]
        best = max(candidates, key=lambda candidate: candidate.sum())
        return best + 1


def inputs():
    return (torch.randn(2, 4),)
