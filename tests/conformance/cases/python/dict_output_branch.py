"""One entry of a returned dict is a tensor, and is tested."""

import torch
from torch import nn


def losses(x):
    return {"terms": 2, "fit": torch.square(x).mean()}


class Model(nn.Module):
    def forward(self, x):
        report = losses(x)
        if report["terms"] > 1:
            x = x / 2
        if report["fit"] > 0.1:
            x = x.tanh()
        return x


def inputs():
    return (torch.randn(2, 4),)
