import torch
from torch import nn

norm = nn.BatchNorm1d(4)


@torch.compile(fullgraph=True)
def f(x):
    was = norm.training
    norm.eval()
    y = norm(x)
    norm.train(was)
    return y


f(torch.randn(3, 4))
