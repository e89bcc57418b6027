import torch
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.act = nn.Linear(4, 4), nn.ReLU(inplace=True)

    def forward(self, x):
        out = self.layer(x)
        out += x
        return self.act(out)


torch.compile(Block(), fullgraph=True)(torch.randn(2, 4)).sum().backward()
