import torch


class Square(torch.autograd.Function):
    @staticmethod
    def forward(x):
        return x * x

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.save_for_backward(inputs[0])

    @staticmethod
    def backward(ctx, grad):
        return 2 * grad * ctx.saved_tensors[0]


@torch.compile(fullgraph=True)
def f(x):
    return Square.apply(x)


f(torch.randn(3, requires_grad=True)).sum().backward()
