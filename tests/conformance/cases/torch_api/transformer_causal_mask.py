"""TransformerEncoder is given a mask and no is_causal hint."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8), 1)

    def forward(self, x):
        return self.encoder(x, mask=torch.full((4, 4), -torch.inf).triu(1))


def inputs():
    return (torch.randn(4, 4),)
