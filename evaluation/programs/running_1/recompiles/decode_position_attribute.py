import torch
from torch import nn


class Cache(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("keys", torch.zeros(32, 4))
        self.filled = 0

    def forward(self, x):
        self.keys[self.filled] = x
        return self.keys.mean(0)


cache = Cache()
fast = torch.compile(cache, fullgraph=True)
while cache.filled < 20:
    fast(torch.randn(4))
    cache.filled += 1
