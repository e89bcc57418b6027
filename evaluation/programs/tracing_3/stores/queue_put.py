import queue

import torch

outbox = queue.Queue()


@torch.compile(fullgraph=True)
def f(x):
    outbox.put(x + 1)
    return x


f(torch.randn(3, 4))
