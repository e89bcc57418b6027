import torch
import torch.nn.functional as F


@torch.compile(fullgraph=True)
def f(x):
    return F.mse_loss(x, x + 1, reduce=False)


f(torch.randn(3, 4))
