import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        kept = x[x > 0]
        if kept.numel() == 0:
            return x.sum()
        return kept.sum()


def inputs():
    return (torch.randn(2, 4),)
