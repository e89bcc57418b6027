import dataclasses

import torch


@dataclasses.dataclass
class Schedule:
    step: int


fast = torch.compile(lambda x, s: x * s.step, fullgraph=True)
for i in range(15):
    fast(torch.randn(4), Schedule(i))
