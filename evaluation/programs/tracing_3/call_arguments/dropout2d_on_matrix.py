import torch
import torch.nn.functional as F


@torch.compile(fullgraph=True)
def f(x):
    return F.dropout2d(x, 0.5)


f(torch.randn(3, 4))
