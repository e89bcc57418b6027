import torch


class Flip(torch.autograd.Function):
    forward = staticmethod(lambda ctx, x: x.clone())
    backward = staticmethod(lambda ctx, grad: -grad)


@torch.compile(fullgraph=True)
def f(x):
    return Flip.apply(x)


f(torch.randn(3, requires_grad=True)).sum().backward()
