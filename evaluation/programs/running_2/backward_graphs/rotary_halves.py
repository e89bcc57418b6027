import torch
from torch import nn

proj = nn.Linear(4, 4)


def rotate(x, cos):
    q = proj(x)
    q[:, :2] = q[:, :2] * cos
    return q


torch.compile(rotate, fullgraph=True)(torch.randn(2, 4), torch.randn(2)).sum().backward()
