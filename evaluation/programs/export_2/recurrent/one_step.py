import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.LSTMCell(8, 6)

    def forward(self, x, h, c):
        return self.cell(x, (h, c))


axes = {0: Dim("batch")}
export(
    Net().eval(),
    (torch.randn(3, 8), torch.zeros(3, 6), torch.zeros(3, 6)),
    dynamic_shapes=(axes, axes, axes),
)
