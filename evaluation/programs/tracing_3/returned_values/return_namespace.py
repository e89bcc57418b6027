import types

import torch


@torch.compile(fullgraph=True)
def f(x):
    return types.SimpleNamespace(loss=x.sum(), size=x.shape)


f(torch.randn(3, 4))
