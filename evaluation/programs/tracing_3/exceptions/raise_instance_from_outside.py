import torch

problem = ValueError("made before")


@torch.compile(fullgraph=True)
def f(x):
    try:
        raise problem
    except ValueError:
        return x + 1


f(torch.randn(3, 4))
