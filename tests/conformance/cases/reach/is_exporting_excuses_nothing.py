"""An ONNX export guard is false under torch.compile."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x):
        hidden = torch.exp(x)
        if not torch.onnx.is_in_onnx_export() and hidden.isinf().any():
            hidden = hidden.nan_to_num()
        return hidden + 1


def inputs():
    return (torch.randn(2, 4),)
