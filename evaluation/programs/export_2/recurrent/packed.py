import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.GRU(8, 6, batch_first=True)

    def forward(self, x, lengths):
        packed = nn.utils.rnn.pack_padded_sequence(x, lengths, batch_first=True)
        return self.rnn(packed)[1]


axes = {0: Dim.AUTO}
export(Net().eval(), (torch.randn(3, 5, 8), torch.tensor([5, 3, 2])), dynamic_shapes=(axes, axes))
