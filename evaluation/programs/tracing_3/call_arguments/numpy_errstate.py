import numpy as np
import torch


@torch.compile(fullgraph=True)
def f(x):
    with np.errstate(divide="ignore"):
        return x / torch.as_tensor(np.arange(4))


f(torch.randn(3, 4))
