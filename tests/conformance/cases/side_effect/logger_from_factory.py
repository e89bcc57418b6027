"""The logger comes from a project function and is called through log()."""

import logging

import torch
from torch import nn


def get_log(name):
    return logging.getLogger(f"models.{name}")


LOG = get_log("encoder")


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.relu(x)
        LOG.log(logging.INFO, "width %d", 4)
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
