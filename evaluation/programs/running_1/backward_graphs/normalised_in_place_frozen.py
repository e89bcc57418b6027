import torch
from torch import nn

encoder = nn.Linear(4, 4)
for p in encoder.parameters():
    p.requires_grad = False


def features(x):
    f = encoder(x)
    f /= f.norm(dim=-1, keepdim=True)
    return f


torch.compile(features, fullgraph=True)(torch.randn(2, 4))
