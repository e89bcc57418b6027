import torch
from torch import nn


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.key = nn.Linear(4, 4)

    def forward(self, x, mask):
        weights = (self.key(x) @ x.t()).softmax(-1)
        weights.masked_fill_(mask, 0)
        return weights @ x


torch.compile(Attention().eval(), fullgraph=True)(torch.randn(3, 4), torch.eye(3, dtype=torch.bool))
