import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.GRU(8, 6, batch_first=True)

    def forward(self, x):
        return self.rnn(x)[1][-1]


export(Net().eval(), (torch.randn(3, 5, 8),), dynamic_shapes=({1: Dim("time")},))
