import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.GRU(8, 6, batch_first=True)

    def forward(self, x, state):
        return self.rnn(x, state)


export(
    Net().eval(),
    (torch.randn(3, 5, 8), torch.zeros(1, 3, 6)),
    dynamic_shapes=({0: Dim("batch")}, None),
)
