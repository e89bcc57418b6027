import torch

fast = torch.compile(lambda x: x * sorted(x.shape)[0], fullgraph=True)
fast(torch.randn(2, 4))
fast(torch.randn(3, 4))
