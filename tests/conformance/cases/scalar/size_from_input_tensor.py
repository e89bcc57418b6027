import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x, rows: torch.Tensor):
        return x.relu().view(rows, -1)


def inputs():
    return torch.randn(2, 4), torch.tensor(2)
