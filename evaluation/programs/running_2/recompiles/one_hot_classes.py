import torch
import torch.nn.functional as F

fast = torch.compile(lambda y, n: F.one_hot(y, n).sum(), fullgraph=True)
for n in range(3, 15):
    fast(torch.tensor([0, 2]), n)
