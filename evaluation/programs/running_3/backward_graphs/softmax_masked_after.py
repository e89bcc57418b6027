import torch
from torch import nn

layer = nn.Linear(4, 4)


def weights(x, mask):
    p = layer(x).softmax(-1)
    p.masked_fill_(mask, 0)
    return p


torch.compile(weights, fullgraph=True)(torch.randn(2, 4), torch.ones(2, 4, dtype=torch.bool))
