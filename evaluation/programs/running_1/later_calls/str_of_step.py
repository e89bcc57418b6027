import torch

fast = torch.compile(lambda x, step: {"step " + str(step): x + 1}, fullgraph=True)
fast(torch.randn(2), 2)
fast(torch.randn(2), 3)
