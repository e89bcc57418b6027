import torch

seen = []


@torch.compile(fullgraph=True)
def f(x):
    x.register_hook(lambda grad: seen.append(grad))
    return x * 2


f(torch.randn(3, requires_grad=True)).sum().backward()
