import torch
import torch.nn.functional as F
from torch import nn


class Block(nn.Module):
    def __init__(self, rate):
        super().__init__()
        self.rate = rate

    def forward(self, x):
        return x + F.dropout(x, self.rate, self.training)


x = torch.randn(2, 4)
for depth in range(1, 13):
    x = torch.compile(Block(depth / 40), fullgraph=True)(x)
