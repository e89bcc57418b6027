import torch
import torch.nn.functional as F


@torch.compile(fullgraph=True)
def f(x):
    return F.sigmoid(x) + F.tanh(x)


f(torch.randn(3, 4))
