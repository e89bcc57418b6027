import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = nn.Transformer(4, 2, 1, 1, 8)

    def forward(self, x):
        mask = torch.full((2, 2), -torch.inf).triu(1)
        return self.net(x, x, tgt_mask=mask)


def inputs():
    return (torch.randn(2, 4),)
