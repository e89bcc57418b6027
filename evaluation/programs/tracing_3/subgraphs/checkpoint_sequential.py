import torch
from torch import nn

from torch.utils.checkpoint import checkpoint_sequential

layers = nn.Sequential(*[nn.Linear(4, 4) for _ in range(4)])


@torch.compile(fullgraph=True)
def f(x):
    return checkpoint_sequential(layers, 2, x, use_reentrant=False)


f(torch.randn(3, 4))
