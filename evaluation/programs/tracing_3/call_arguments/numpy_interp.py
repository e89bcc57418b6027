import numpy as np
import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + torch.as_tensor(np.interp([0.5] * 4, [0, 1], [0, 2]))


f(torch.randn(3, 4))
