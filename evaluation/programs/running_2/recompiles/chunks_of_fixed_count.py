import torch

fast = torch.compile(lambda x: torch.stack(x.chunk(2)).mean(), fullgraph=True)
for n in range(4, 30, 2):
    fast(torch.randn(n))
