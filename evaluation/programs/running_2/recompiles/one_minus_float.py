import torch

fast = torch.compile(lambda x, w: torch.lerp(x, x * 2, w), fullgraph=True)
for w in [i / 11 for i in range(12)]:
    fast(torch.randn(2), w)
