import torch
import typing


def step(x, dims):
    return x.sum(dims) if isinstance(dims, typing.Tuple) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), (0,))
