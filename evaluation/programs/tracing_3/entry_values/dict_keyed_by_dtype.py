import torch

limits = {torch.float32: 1e-6, torch.device("cpu"): 1.0, int: 2.0, (1, "a"): 3.0}


@torch.compile(fullgraph=True)
def f(x):
    return x + limits[x.dtype] + limits[x.device] + limits[int]


f(torch.randn(3, 4))
