import torch

fast = torch.compile(lambda x: x.softmax(-1), dynamic=False, fullgraph=True)
for step in range(40):
    fast(torch.randn(2, 16 * (1 + step % 4)))
