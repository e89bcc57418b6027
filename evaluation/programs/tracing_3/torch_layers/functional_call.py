import torch
from torch import nn

layer = nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    return torch.func.functional_call(layer, {k: v * 2 for k, v in layer.named_parameters()}, (x,))


f(torch.randn(3, 4))
