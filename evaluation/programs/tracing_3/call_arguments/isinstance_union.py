import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if isinstance(x, torch.Tensor | None) else x


f(torch.randn(3, 4))
