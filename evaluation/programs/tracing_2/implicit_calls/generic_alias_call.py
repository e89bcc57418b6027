import torch
import typing

T = typing.TypeVar("T")
class Box(typing.Generic[T]):
    def __init__(self, held):
        self.held = held


def step(x):
    return Box[int](x + 1).held


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
