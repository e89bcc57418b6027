import torch
from torch import nn


@torch.compile(fullgraph=True)
def f(x):
    return nn.GaussianNLLLoss()(x, x + 1, x.exp())


f(torch.randn(3, 4))
