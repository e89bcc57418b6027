"""A loss that registers a buffer is built in forward."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, logits, labels):
        criterion = nn.CrossEntropyLoss(weight=torch.ones(4))
        return criterion(logits, labels)


def inputs():
    return torch.randn(3, 4), torch.randint(0, 4, (3,))
