import torch


@torch.compile(fullgraph=True)
def f(x):
    match {"a": x, "b": 2}:
        case {"a": a, **rest}:
            return a * rest["b"]
    return x


f(torch.randn(3, 4))
