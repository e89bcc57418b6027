"""A quantiser replaces unused codes while training, and leaves early if there are none."""

import torch
from torch import nn


class Codebook(nn.Module):
    def __init__(self, size, width):
        super().__init__()
        self.register_buffer("codes", torch.randn(size, width))
        self.register_buffer("usage", torch.ones(size))

    def revive(self, samples):
        unused = self.usage < 0.1
        if not torch.any(unused):
            return
        self.codes.copy_(torch.where(unused[:, None], samples.mean(0), self.codes))

    def forward(self, samples):
        nearest = torch.cdist(samples, self.codes).argmin(-1)
        quantised = self.codes[nearest]
        if self.training:
            self.revive(samples.detach())
        return quantised


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.codebook = Codebook(6, 4)

    def forward(self, x):
        return x + (self.codebook(x) - x).detach()


def inputs():
    return (torch.randn(2, 4),)
