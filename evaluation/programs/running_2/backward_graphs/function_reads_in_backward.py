import torch
from torch import nn


class Clip(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.clone()

    @staticmethod
    def backward(ctx, grad):
        return grad / grad.norm() if grad.norm() > 1 else grad


layer = nn.Linear(4, 4)
torch.compile(lambda x: Clip.apply(layer(x)), fullgraph=True)(torch.randn(2, 4)).sum().backward()
