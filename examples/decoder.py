"""A small decoder with three graph breaks. Try `dynlint examples`, then add `--diff`."""

import torch
from torch import nn


def drop_padding(scores, tokens):
    padding = tokens == 0
    if padding.any():
        scores = scores.masked_fill(padding.unsqueeze(-1), 0.0)
    return scores


class Decoder(nn.Module):
    def __init__(self, vocabulary=100, width=16, verbose=False):
        super().__init__()
        self.embed = nn.Embedding(vocabulary, width)
        self.head = nn.Linear(width, vocabulary)
        self.verbose = verbose

    def forward(self, tokens):
        hidden = torch.tanh(self.embed(tokens))
        hidden = hidden / hidden.abs().max().item()
        if self.verbose:
            print("hidden", hidden.shape)
        return drop_padding(self.head(hidden), tokens)
