"""A sampling loop shows a progress bar."""

import torch
from torch import nn
from tqdm import tqdm


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        for _ in tqdm(range(2), desc="sampling"):
            x = self.proj(x).tanh()
        return x


def inputs():
    return (torch.randn(2, 4),)
