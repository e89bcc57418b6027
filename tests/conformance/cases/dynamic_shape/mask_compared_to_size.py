import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        kept = x[x > -9]
        if kept.numel() != x.numel():
            raise ValueError("lost some")
        return kept.sum()


def inputs():
    return (torch.randn(2, 4),)
