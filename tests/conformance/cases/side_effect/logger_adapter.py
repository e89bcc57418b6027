"""A message is logged through a LoggerAdapter."""

import logging

import torch
from torch import nn

log = logging.LoggerAdapter(logging.getLogger(__name__), {})


class Model(nn.Module):
    def forward(self, x):
        log.debug("step")
        return x * 2


def inputs():
    return (torch.randn(4, 4),)
