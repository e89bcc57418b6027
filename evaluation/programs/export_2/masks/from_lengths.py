import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x, lengths):
        mask = torch.arange(x.size(1))[None] < lengths[:, None]
        return (x * mask.unsqueeze(-1)).sum(1) / lengths[:, None]


batch = Dim("batch")
export(
    Net(),
    (torch.randn(3, 7, 4), torch.tensor([7, 3, 5])),
    dynamic_shapes=({0: batch, 1: Dim("time")}, {0: batch}),
)
