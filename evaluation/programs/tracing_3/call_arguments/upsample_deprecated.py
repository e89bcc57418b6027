import torch
import torch.nn.functional as F


@torch.compile(fullgraph=True)
def f(x):
    return F.upsample(x[None, None], scale_factor=2)


f(torch.randn(3, 4))
