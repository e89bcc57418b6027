import types

import torch


@torch.compile(fullgraph=True)
def f(x):
    return types.MappingProxyType({"loss": x.sum()})


f(torch.randn(3, 4))
