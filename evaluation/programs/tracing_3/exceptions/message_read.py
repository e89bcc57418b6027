import torch


@torch.compile(fullgraph=True)
def f(x):
    try:
        raise ValueError("too small")
    except ValueError as error:
        return x + ("small" in str(error))


f(torch.randn(3, 4))
