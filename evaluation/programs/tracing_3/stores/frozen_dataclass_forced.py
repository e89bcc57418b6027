import dataclasses

import torch


@dataclasses.dataclass(frozen=True)
class State:
    total: torch.Tensor


state = State(torch.zeros(4))


@torch.compile(fullgraph=True)
def f(x):
    object.__setattr__(state, "total", state.total + x[0])
    return x


f(torch.randn(3, 4))
