import torch
import torch.nn.functional as F

fast = torch.compile(lambda x: F.avg_pool1d(x, x.shape[-1]), fullgraph=True)
for width in range(4, 18):
    fast(torch.randn(2, 3, width))
