"""A mixture of experts runs every expert and weighs the results."""

import torch
import torch.nn.functional as F
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.score = nn.Linear(4, 2)
        self.experts = nn.ModuleList(nn.Linear(4, 4) for _ in range(2))

    def dispatch(self, tokens, choice):
        chosen = F.one_hot(choice, num_classes=len(self.experts))
        return sum(expert(tokens) * chosen[:, n, None] for n, expert in enumerate(self.experts))

    def forward(self, tokens):
        weight, choice = self.score(tokens).softmax(-1).max(-1)
        return self.dispatch(tokens, choice) * weight[:, None]


def inputs():
    return (torch.randn(6, 4),)
