"""One break that dynlint predicts, one that a run does not reach, and one it cannot see."""

from pkgutil import resolve_name

from torch import nn


class Encoder(nn.Module):
    def __init__(self, finish):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.finish = resolve_name(finish)

    def forward(self, x, labels=None):
        hidden = self.proj(x)
        if hidden.abs().max() > 100:
            hidden = hidden / 100
        if labels is not None:
            print("labels", labels.shape)
        return self.finish(hidden)
