import numpy as np
import torch

squash = np.vectorize(lambda n: n + 1)


@torch.compile(fullgraph=True)
def f(x):
    return x + torch.as_tensor(squash(np.arange(4)))


f(torch.randn(3, 4))
