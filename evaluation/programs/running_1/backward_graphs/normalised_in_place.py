import torch
from torch import nn

encoder = nn.Linear(4, 4)


def features(x):
    f = encoder(x)
    f /= f.norm(dim=-1, keepdim=True)
    return f


torch.compile(features, fullgraph=True)(torch.randn(2, 4))
