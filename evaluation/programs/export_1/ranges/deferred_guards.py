import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return x.view(-1, 4).sum(1)


export(
    Net().eval(),
    (torch.randn(16),),
    dynamic_shapes=({0: Dim("length", min=8)},),
    prefer_deferred_runtime_asserts_over_guards=True,
)
