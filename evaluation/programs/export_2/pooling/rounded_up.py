import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.pool = nn.MaxPool2d(3, 2, ceil_mode=True)

    def forward(self, x):
        return self.pool(x).mean((2, 3))


export(
    Net(),
    (torch.rand(2, 3, 16, 20),),
    dynamic_shapes=({2: Dim("h", min=8, max=64), 3: Dim("w", min=8, max=64)},),
)
