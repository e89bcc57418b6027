import torch
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)

    def forward(self, x):
        hidden = self.proj(x)
        handle = hidden.register_hook(lambda grad: grad * 2)
        handle.remove()
        return hidden.relu()


def inputs():
    return (torch.randn(2, 4),)
