import torch


class Recompute(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.sin()

    @staticmethod
    def backward(ctx, grad):
        with torch.enable_grad():
            x = ctx.saved_tensors[0].detach().requires_grad_()
            return torch.autograd.grad(x.sin(), x, grad)[0]


@torch.compile(fullgraph=True)
def f(x):
    return Recompute.apply(x)


f(torch.randn(3, requires_grad=True)).sum().backward()
