import torch

fast = torch.compile(lambda g, limit: g.clamp(-limit, limit), fullgraph=True)
limit = 1.0
for _ in range(12):
    fast(torch.randn(4), limit)
    limit *= 0.95
