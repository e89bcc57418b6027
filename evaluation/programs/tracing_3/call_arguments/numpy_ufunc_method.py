import numpy as np
import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + torch.as_tensor(np.add.outer(np.arange(3), np.arange(4)))


f(torch.randn(3, 4))
