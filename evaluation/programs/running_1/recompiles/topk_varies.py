import torch

fast = torch.compile(lambda x, k: x.topk(k).values.sum(), fullgraph=True)
for k in range(2, 16):
    fast(torch.randn(32), k)
