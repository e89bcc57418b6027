"""A decoder stops once every sequence has produced its end token."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, end=0):
        super().__init__()
        self.embed = nn.Embedding(6, 4)
        self.head = nn.Linear(4, 6)
        self.end = end

    def step(self, tokens, finished):
        tokens = self.head(self.embed(tokens)).argmax(-1)
        return tokens, finished | tokens.eq(self.end)

    def forward(self, tokens):
        finished = torch.zeros_like(tokens, dtype=torch.bool)
        for _ in range(3):
            tokens, finished = self.step(tokens, finished)
            if finished.all():
                break
        return tokens


def inputs():
    return (torch.randint(1, 6, (3,)),)
