import torch


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, by):
        ctx.by, ctx.shape = by, x.shape
        return (x * by).flatten()

    @staticmethod
    def backward(ctx, grad):
        return grad.view(ctx.shape) * ctx.by, None


@torch.compile(fullgraph=True)
def f(x):
    return Scale.apply(x, 0.5)


f(torch.randn(3, 2, requires_grad=True)).sum().backward()
