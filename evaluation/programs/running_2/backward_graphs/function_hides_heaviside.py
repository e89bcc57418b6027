import torch
from torch import nn


class Spike(torch.autograd.Function):
    @staticmethod
    def forward(ctx, v):
        ctx.save_for_backward(v)
        return torch.heaviside(v, torch.zeros(1))

    @staticmethod
    def backward(ctx, grad):
        (v,) = ctx.saved_tensors
        return grad * v.sigmoid()


layer = nn.Linear(4, 4)
torch.compile(lambda x: Spike.apply(layer(x)), fullgraph=True)(torch.randn(2, 4)).sum().backward()
