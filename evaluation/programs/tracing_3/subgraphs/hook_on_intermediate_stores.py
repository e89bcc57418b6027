import torch

seen = {}


@torch.compile(fullgraph=True)
def f(x):
    y = x * 2
    y.register_hook(lambda grad: seen.update(grad=grad))
    return y.sin()


f(torch.randn(3, requires_grad=True)).sum().backward()
