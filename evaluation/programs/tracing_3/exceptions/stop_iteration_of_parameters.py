import torch
from torch import nn

layer = nn.ReLU()


@torch.compile(fullgraph=True)
def f(x):
    try:
        dtype = next(layer.parameters()).dtype
    except StopIteration:
        dtype = torch.float32
    return x.to(dtype)


f(torch.randn(3, 4))
