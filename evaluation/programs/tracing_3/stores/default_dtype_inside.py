import torch


@torch.compile(fullgraph=True)
def f(x):
    torch.set_default_dtype(torch.float64)
    y = torch.ones(4)
    torch.set_default_dtype(torch.float32)
    return x + y


f(torch.randn(3, 4))
