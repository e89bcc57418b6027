"""Predicates that look like reductions answer from metadata."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        if torch.is_floating_point(hidden) and hidden.is_contiguous() and not hidden.is_cuda:
            hidden = hidden * 2
        if torch.is_tensor(hidden) and not hidden.requires_grad and torch.numel(hidden) > 0:
            hidden = hidden + 1
        return hidden


def inputs():
    return (torch.randn(2, 4),)
