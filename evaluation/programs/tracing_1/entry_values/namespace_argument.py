import torch
import types


def step(x, options):
    return x * options.gain


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), types.SimpleNamespace(gain=2.0))
