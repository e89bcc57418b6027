import torch

fast = torch.compile(lambda x: x * sum(torch.arange(x.shape[0]).tolist()), fullgraph=True)
for n in range(2, 14):
    fast(torch.randn(n))
