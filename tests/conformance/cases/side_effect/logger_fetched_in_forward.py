"""A logger is fetched and used in one expression."""

import logging

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        logging.getLogger("encoder").error("fell back to the slow path")
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
