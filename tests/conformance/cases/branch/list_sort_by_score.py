"""list.sort orders pairs by the tensor that each holds."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        beams = [(torch.sum(row), row) for row in x.unbind()]
        beams.sort(key=lambda beam: beam[0])
        return beams[0][1] * 2


def inputs():
    return (torch.randn(2, 4),)
