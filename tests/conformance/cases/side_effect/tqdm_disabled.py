"""A progress bar is made, though it is disabled."""

import torch
from torch import nn
from tqdm import trange


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        for _ in trange(2, disable=True):
            x = self.proj(x).tanh()
        return x


def inputs():
    return (torch.randn(2, 4),)
