import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.down, self.up = nn.Conv1d(4, 4, 2, 2), nn.ConvTranspose1d(4, 4, 2, 2)

    def forward(self, x):
        return x + self.up(self.down(x))


export(Net().eval(), (torch.randn(2, 4, 16),), dynamic_shapes=({2: 2 * Dim("half", min=4)},))
