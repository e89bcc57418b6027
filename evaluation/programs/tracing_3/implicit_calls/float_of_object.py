import math

import torch


class Schedule:
    def __float__(self):
        return 0.5


schedule = Schedule()


@torch.compile(fullgraph=True)
def f(x):
    return x * float(schedule) + math.sqrt(schedule)


f(torch.randn(3, 4))
