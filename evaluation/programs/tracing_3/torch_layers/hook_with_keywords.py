import torch
from torch import nn

layer = nn.Linear(4, 4)
layer.register_forward_hook(
    lambda m, args, kwargs, out: out * 2, with_kwargs=True, always_call=True
)


@torch.compile(fullgraph=True)
def f(x):
    return layer(x)


f(torch.randn(3, 4))
