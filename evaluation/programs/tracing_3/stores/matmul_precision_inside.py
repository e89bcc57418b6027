import torch


@torch.compile(fullgraph=True)
def f(x):
    torch.set_float32_matmul_precision("high")
    return x @ x.T


f(torch.randn(3, 4))
