import torch

fast = torch.compile(lambda x, t: x * torch.exp(-t), fullgraph=True)
for t in torch.linspace(0, 1, 20):
    fast(torch.randn(4), t)
