"""Each row's padding is zeroed through a slice that starts at a tensor."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x, lengths: torch.Tensor):
        out = torch.tanh(x)
        for row in range(out.size(0)):
            out[row, lengths[row] :] = 0
        return out


def inputs():
    return torch.randn(2, 6), torch.randint(2, 6, (2,))
