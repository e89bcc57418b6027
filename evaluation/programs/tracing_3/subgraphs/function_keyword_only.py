import torch


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, *, by=2.0):
        return x * by

    @staticmethod
    def backward(ctx, grad):
        return grad * 2


@torch.compile(fullgraph=True)
def f(x):
    return Scale.apply(x)


f(torch.randn(3, requires_grad=True))
