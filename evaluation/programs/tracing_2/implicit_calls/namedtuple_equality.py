import torch
import typing

class State(typing.NamedTuple):
    h: torch.Tensor


def step(x):
    return x + 1 if State(x.sum()) == State(x.mean()) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
