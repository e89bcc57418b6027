import torch
from torch import nn

layer = nn.Linear(4, 4)
layer.register_full_backward_hook(lambda m, a, b: None)


@torch.compile(fullgraph=True)
def f(x):
    return layer(x)


f(torch.randn(3, 4))
