import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.patch = nn.Conv2d(3, 8, 4, stride=4)

    def forward(self, x):
        return self.patch(x).flatten(2).transpose(1, 2).mean(1)


axes = {2: 4 * Dim("rows", min=2, max=64), 3: 4 * Dim("columns", min=2, max=64)}
export(Net().eval(), (torch.randn(2, 3, 16, 24),), dynamic_shapes=(axes,))
