"""A mixture of experts skips each expert that got no tokens."""

import torch
from torch import nn


class Router(nn.Module):
    def __init__(self, width, experts):
        super().__init__()
        self.score = nn.Linear(width, experts)

    def forward(self, tokens):
        weight, choice = self.score(tokens).softmax(-1).max(-1)
        return weight, choice


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.router = Router(4, 2)
        self.experts = nn.ModuleList(nn.Linear(4, 4) for _ in range(2))

    def dispatch(self, tokens, choice):
        mixed = torch.zeros_like(tokens)
        for number, expert in enumerate(self.experts):
            chosen = choice == number
            if chosen.sum() == 0:
                continue
            mixed = mixed + expert(tokens) * chosen[:, None]
        return mixed

    def forward(self, tokens):
        weight, choice = self.router(tokens)
        return self.dispatch(tokens, choice) * weight[:, None]


def inputs():
    return (torch.randn(6, 4),)
