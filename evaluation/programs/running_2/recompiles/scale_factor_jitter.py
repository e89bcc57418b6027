import torch
import torch.nn.functional as F

fast = torch.compile(lambda x, s: F.interpolate(x, scale_factor=s), fullgraph=True)
for i in range(12):
    fast(torch.randn(1, 1, 8, 8), 1 + i / 8)
