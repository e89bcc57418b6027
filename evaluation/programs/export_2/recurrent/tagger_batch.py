import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(30, 8)
        self.rnn, self.head = nn.LSTM(8, 6, batch_first=True, bidirectional=True), nn.Linear(12, 3)

    def forward(self, ids):
        return self.head(self.rnn(self.embed(ids))[0])


export(Net().eval(), (torch.randint(0, 30, (3, 5)),), dynamic_shapes=({0: Dim("batch")},))
