import numpy as np
import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.from_numpy(np.pad(x.numpy(), 1, mode="edge"))


f(torch.randn(3, 4))
