import torch
import types


def step(x):
    return types.MappingProxyType({"a": x + 1})


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
