import torch

fast = torch.compile(lambda x: torch.stack([row * 2 for row in x]), fullgraph=True)
data = torch.randn(20, 3)
for n in range(2, 13):
    fast(data[:n])
