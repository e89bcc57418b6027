import torch
import torch.nn.functional as F


@torch.compile(fullgraph=True)
def f(x):
    return F.interpolate(
        x[None, None],
        scale_factor=1.5,
        recompute_scale_factor=True,
        mode="bilinear",
        antialias=True,
    )


f(torch.randn(3, 4))
