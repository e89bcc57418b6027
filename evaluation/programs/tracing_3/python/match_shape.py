import torch


@torch.compile(fullgraph=True)
def f(x):
    match x.shape:
        case (rows, *_):
            return x * rows
    return x


f(torch.randn(3, 4))
