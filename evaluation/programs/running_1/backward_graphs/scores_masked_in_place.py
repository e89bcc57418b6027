import torch
from torch import nn


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.key = nn.Linear(4, 4)

    def forward(self, x, mask):
        scores = self.key(x) @ x.t()
        scores.masked_fill_(mask, -1e4)
        return scores.softmax(-1) @ x


torch.compile(Attention(), fullgraph=True)(
    torch.randn(3, 4), torch.eye(3, dtype=torch.bool)
).sum().backward()
