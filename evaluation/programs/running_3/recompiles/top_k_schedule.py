import torch


def keep(x, k):
    return x.topk(k).values.sum()


keep = torch.compile(keep, fullgraph=True)
for k in range(2, 16):
    keep(torch.randn(20), k)
