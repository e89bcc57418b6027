import torch
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.act = (
            nn.Conv2d(2, 2, 1),
            nn.BatchNorm2d(2),
            nn.ReLU(inplace=True),
        )

    def forward(self, x):
        out = self.act(self.norm(self.conv(x)))
        out = self.norm(self.conv(out))
        out += x
        return self.act(out)


torch.compile(Block(), fullgraph=True)(torch.randn(2, 2, 3, 3)).sum().backward()
