"""The three commonest breaks: in a repeated block, behind a switch, and in training."""

from torch import nn


def drop_padding(scores):
    mask = scores > 0
    if mask.any():
        scores = scores.masked_fill(mask, 0.0)
    return scores


class Decoder(nn.Module):
    def __init__(self, verbose=False):
        super().__init__()
        self.verbose = verbose
        self.layers = nn.ModuleList(nn.Linear(4, 4) for _ in range(3))

    def forward(self, x):
        for layer in self.layers:
            x = drop_padding(layer(x))
        if self.verbose:
            print(x.shape)
        if self.training:
            x = x / x.std().item()
        return x
