import math

import torch


def correct(m, step):
    return m / (1 - 0.9**step) * math.sqrt(step)


fast = torch.compile(correct, fullgraph=True)
for step in range(1, 30):
    fast(torch.randn(4), step)
