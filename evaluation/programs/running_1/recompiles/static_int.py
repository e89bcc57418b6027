import torch

fast = torch.compile(lambda x, t: x / (t + 1), dynamic=False, fullgraph=True)
for t in reversed(range(10)):
    fast(torch.randn(4), t)
