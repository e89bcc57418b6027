import torch


@torch.compile(fullgraph=True)
def f(x):
    try:
        raise RuntimeError
    finally:
        return x + 1


f(torch.randn(3, 4))
