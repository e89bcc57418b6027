import math

import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.q, self.kv = nn.Linear(16, 16), nn.Linear(16, 16)

    def forward(self, x):
        b, t, _ = x.shape
        q = self.q(x).view(b, t, 4, 4).transpose(1, 2)
        k, v = self.kv(x).view(b, t, 4, 4).transpose(1, 2).chunk(2, dim=1)
        k, v = k.repeat_interleave(2, dim=1), v.repeat_interleave(2, dim=1)
        return (q @ k.transpose(-1, -2) / math.sqrt(q.size(-1))).softmax(-1) @ v


export(
    Net().eval(),
    (torch.randn(2, 7, 16),),
    dynamic_shapes={"x": {1: Dim("time", max=256)}},
    strict=True,
)
