import torch

scale = 2.0


@torch.compile(fullgraph=True)
def f(x):
    return x * scale.as_integer_ratio()[0] if scale.is_integer() else x


f(torch.randn(3, 4))
