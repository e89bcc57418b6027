import torch

fast = torch.compile(lambda x, v: torch.full_like(x, v) + x, fullgraph=True)
for i in range(12):
    fast(torch.randn(2), i * 0.25)
