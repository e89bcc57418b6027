import dataclasses
import torch

@dataclasses.dataclass
class Pair:
    a: int
    b: int


def step(x):
    return x * sum(dataclasses.astuple(Pair(1, 2)))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
