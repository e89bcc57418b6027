import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.LSTM(8, 6)

    def forward(self, x):
        return self.rnn(x)[0]


export(Net().eval(), (torch.randn(4, 3, 8),), dynamic_shapes=({1: Dim("batch")},), strict=True)
