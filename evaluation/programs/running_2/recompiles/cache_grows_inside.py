import torch
from torch import nn


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.past = torch.zeros(2, 4)

    def forward(self, x):
        self.past = torch.cat([self.past, x])
        return self.past.mean(0)


fast = torch.compile(Attention(), fullgraph=True)
for _ in range(14):
    fast(torch.randn(1, 4))
