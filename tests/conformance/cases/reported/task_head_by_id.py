"""A task id is turned into a string to choose a head."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.heads = nn.ModuleDict({str(i): nn.Linear(4, 2) for i in range(3)})

    def forward(self, x, ids):
        return self.heads[str(ids[0].item())](x)


def inputs():
    return (torch.randn(4, 4), torch.tensor([0, 2, 1, 2]))
