import torch


class Double(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        return x.mul_(2)

    @staticmethod
    def backward(ctx, grad):
        return grad * 2


@torch.compile(fullgraph=True)
def f(x):
    return Double.apply(x + 1)


f(torch.randn(3, requires_grad=True))
