import numpy as np
import torch

keep = np.array([True, False, True])


@torch.compile(fullgraph=True)
def f(x):
    return x[keep]


f(torch.randn(3, 4))
