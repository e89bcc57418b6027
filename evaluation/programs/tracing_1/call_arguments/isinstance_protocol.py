import torch
import typing

@typing.runtime_checkable
class Sized(typing.Protocol):
    def size(self): ...


def step(x):
    return x + 1 if isinstance(x, Sized) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
