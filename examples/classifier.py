"""A small classifier of token sequences."""

import torch
from torch import nn


class Classifier(nn.Module):
    def __init__(self, width, normalize):
        super().__init__()
        self.embed = nn.Embedding(100, width)
        self.head = nn.Linear(width, 2)
        self.normalize = normalize

    def forward(self, tokens):
        hidden = torch.tanh(self.embed(tokens))
        if self.normalize:
            hidden = hidden / hidden.abs().max().item()
        padding = tokens == 0
        if padding.any():
            hidden = hidden.masked_fill(padding.unsqueeze(-1), 0.0)
        return self.head(hidden.mean(dim=1))
