import dataclasses
import torch

@dataclasses.dataclass(order=True)
class Item:
    rank: int


def step(x):
    return x * sorted([Item(2), Item(1)])[0].rank


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
