import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)

    def forward(self, x):
        return self.layer(x)


export(Net().eval(), (torch.randn(2, 5, 8),), dynamic_shapes=({0: Dim("batch"), 1: Dim("length")},))
