import torch

fast = torch.compile(lambda x, d: x.sum(d), fullgraph=True)
for d in range(10):
    fast(torch.ones([2] * 10), d)
