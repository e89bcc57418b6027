import functools
import torch
import torch.nn.functional as F


def step(x):
    options = {"negative_slope": 0.2}
    return functools.partial(F.leaky_relu, **options)(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
