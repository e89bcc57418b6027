import typing

import torch


@torch.compile(fullgraph=True)
def f(x):
    def inner(y: "torch.Tensor", scale: typing.Optional[float] = None) -> tuple[torch.Tensor, ...]:
        return (y * 2,)

    return inner(x)


f(torch.randn(3, 4))
