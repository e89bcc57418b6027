import torch
from torch import nn


class Smooth(nn.Module):
    def __init__(self):
        super().__init__()
        self.seen = []

    def forward(self, x):
        return x - torch.stack(self.seen).mean(0) if self.seen else x + 0


smooth = Smooth()
fast = torch.compile(smooth, fullgraph=True)
for _ in range(12):
    smooth.seen.append(fast(torch.randn(3)))
