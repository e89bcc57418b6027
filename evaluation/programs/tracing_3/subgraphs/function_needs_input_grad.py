import torch


class Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, w):
        ctx.save_for_backward(x, w)
        return x * w

    @staticmethod
    def backward(ctx, grad):
        x, w = ctx.saved_tensors
        return (
            grad * w if ctx.needs_input_grad[0] else None,
            grad * x if ctx.needs_input_grad[1] else None,
        )


@torch.compile(fullgraph=True)
def f(x):
    return Product.apply(x, torch.ones(3))


f(torch.randn(3, requires_grad=True)).sum().backward()
