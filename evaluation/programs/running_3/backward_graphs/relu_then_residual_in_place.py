import torch
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 4)

    def forward(self, x):
        out = torch.relu(self.layer(x))
        out += x
        return out


torch.compile(Block(), fullgraph=True)(torch.randn(2, 4))
