import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("mask", torch.ones(8, 8, dtype=torch.bool).tril())

    def forward(self, q, k, v):
        return F.scaled_dot_product_attention(q, k, v, attn_mask=self.mask)


axes = {2: Dim("time", max=8)}
inputs = tuple(torch.randn(2, 3, 8, 4) for _ in range(3))
export(Net(), inputs, dynamic_shapes=(axes, axes, axes))
