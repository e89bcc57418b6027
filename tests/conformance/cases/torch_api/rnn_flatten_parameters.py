"""An LSTM is first touched by flatten_parameters."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.LSTM(4, 4)

    def forward(self, x):
        self.rnn.flatten_parameters()
        states, _ = self.rnn(x)
        return states


def inputs():
    return (torch.randn(2, 4),)
