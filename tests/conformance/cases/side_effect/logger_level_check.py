"""Only a logger's level is asked for."""

import logging

import torch
from torch import nn

logger = logging.getLogger(__name__)


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        if logger.isEnabledFor(logging.DEBUG):
            hidden = hidden.nan_to_num()
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
