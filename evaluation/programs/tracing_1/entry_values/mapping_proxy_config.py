import torch
import types

CONFIG = types.MappingProxyType({"gain": 2.0})


def step(x):
    return x * CONFIG["gain"]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
