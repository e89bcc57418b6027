import typing

import torch


@typing.runtime_checkable
class HasShape(typing.Protocol):
    def size(self): ...


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if isinstance(x, HasShape) else x


f(torch.randn(3, 4))
