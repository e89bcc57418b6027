import numpy as np
import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + torch.as_tensor(np.r_[0:2, 0:2]) + torch.as_tensor(np.mgrid[0:3, 0:4][0])


f(torch.randn(3, 4))
