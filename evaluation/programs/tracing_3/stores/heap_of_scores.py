import heapq

import torch

best = [3, 5]


@torch.compile(fullgraph=True)
def f(x):
    heapq.heappush(best, 1)
    return x * best[0]


f(torch.randn(3, 4))
