import numpy as np
import torch


@torch.compile(fullgraph=True)
def f(x):
    return x[:2] + torch.tensor([np.ones(4), np.zeros(4)])


f(torch.randn(3, 4))
