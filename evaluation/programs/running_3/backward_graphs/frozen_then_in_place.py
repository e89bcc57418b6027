import torch
from torch import nn

layer = nn.Linear(4, 4).requires_grad_(False)


def embed(x):
    features = layer(x)
    features /= features.norm(dim=-1, keepdim=True)
    return features


torch.compile(embed, fullgraph=True)(torch.randn(2, 4))
