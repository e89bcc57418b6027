import torch
from torch import nn

heads = nn.ModuleDict({"a": nn.ReLU()})


@torch.compile(fullgraph=True)
def f(x):
    try:
        return heads["b"](x)
    except KeyError:
        return x + 1


f(torch.randn(3, 4))
