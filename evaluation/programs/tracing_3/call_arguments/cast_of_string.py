import typing

import torch


@torch.compile(fullgraph=True)
def f(x):
    return typing.cast("torch.Tensor", x) + typing.cast(typing.List[int], [1])[0]


f(torch.randn(3, 4))
