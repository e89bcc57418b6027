import torch
import torch.nn.functional as F

fast = torch.compile(lambda x, size: F.interpolate(x, size=size), fullgraph=True)
for side in range(6, 20):
    fast(torch.randn(1, 1, 4, 4), (side, side + 1))
