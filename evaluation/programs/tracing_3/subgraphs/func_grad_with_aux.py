import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.func.grad(lambda x: (x.sin().sum(), {"mean": x.mean()}), has_aux=True)(x)


f(torch.randn(3, 4))
