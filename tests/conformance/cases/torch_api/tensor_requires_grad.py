"""torch.tensor makes a zero loss that requires gradients."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        loss = torch.tensor(0.0, requires_grad=True)
        return loss + torch.square(x).mean()


def inputs():
    return (torch.randn(2, 4),)
