import torch
import torch.nn.functional as F


@torch.compile(fullgraph=True)
def f(x):
    return F.interpolate(x[None], scale_factor=x.abs().max().item() + 1)


f(torch.randn(3, 4))
