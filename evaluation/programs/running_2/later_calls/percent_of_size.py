import torch

fast = torch.compile(lambda x: {"n%d" % x.shape[0]: x + 1}, fullgraph=True)
fast(torch.randn(2))
fast(torch.randn(3))
