import torch

torch.set_default_device("cpu")


@torch.compile(fullgraph=True)
def f(x):
    return x + torch.ones(4)


f(torch.randn(3, 4))
