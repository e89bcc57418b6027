import functools

import torch


def scaled(by, ctx, grad):
    return grad * by


class Flip(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.clone()

    backward = staticmethod(functools.partial(scaled, -1.0))


@torch.compile(fullgraph=True)
def f(x):
    return Flip.apply(x)


f(torch.randn(3, requires_grad=True)).sum().backward()
