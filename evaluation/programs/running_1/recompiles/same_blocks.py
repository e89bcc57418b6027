import torch
from torch import nn


class Block(nn.Module):
    def __init__(self, index):
        super().__init__()
        self.index = index
        self.mix = nn.Linear(4, 4)

    def forward(self, x):
        return x + self.mix(x)


blocks = [torch.compile(Block(i), fullgraph=True) for i in range(24)]
x = torch.randn(2, 4)
for block in blocks:
    x = block(x)
x.sum().backward()
