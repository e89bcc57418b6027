import collections

import torch

window = collections.deque(maxlen=3)


@torch.compile(fullgraph=True)
def f(x):
    window.append(x.mean())
    return x * 2


f(torch.randn(3, 4))
