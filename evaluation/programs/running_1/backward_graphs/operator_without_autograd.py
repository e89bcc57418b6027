import torch
from torch import nn


@torch.library.custom_op("demo::triple", mutates_args=())
def triple(x: torch.Tensor) -> torch.Tensor:
    return x * 3


@triple.register_fake
def _(x):
    return torch.empty_like(x)


layer = nn.Linear(4, 4)
torch.compile(lambda x: triple(layer(x)), fullgraph=True)(torch.randn(2, 4))
