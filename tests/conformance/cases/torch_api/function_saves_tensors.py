"""An autograd.Function saves tensors and tests needs_input_grad."""

import torch
from torch import nn


class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, gain):
        ctx.save_for_backward(x)
        ctx.gain = gain
        return x * x * gain

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        return (2 * ctx.gain * x * grad if ctx.needs_input_grad[0] else None), None


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        return Square.apply(self.proj(x), 0.5)


def inputs():
    return (torch.randn(2, 4),)
