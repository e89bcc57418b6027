import torch
from torch import nn


class Cache(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("keys", torch.zeros(32, 4))

    def forward(self, x, position):
        self.keys[position] = x
        return self.keys[: position + 1].mean(0)


fast = torch.compile(Cache(), fullgraph=True)
for position in range(20):
    fast(torch.randn(4), position)
