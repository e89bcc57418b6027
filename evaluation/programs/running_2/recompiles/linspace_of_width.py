import torch

fast = torch.compile(lambda x: x * torch.linspace(0, 1, x.shape[-1]), fullgraph=True)
for n in range(2, 14):
    fast(torch.randn(n))
