import torch

fast = torch.compile(lambda x, tag: {tag: x.sum()}, fullgraph=True)
for step in range(20000):
    fast(torch.randn(2), f"chunk{step // 1000}")
