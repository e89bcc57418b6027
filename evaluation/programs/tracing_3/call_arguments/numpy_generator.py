import numpy as np
import torch

rng = np.random.default_rng(0)


@torch.compile(fullgraph=True)
def f(x):
    return x * rng.uniform()


f(torch.randn(3, 4))
