import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.attend = nn.MultiheadAttention(16, 4, batch_first=True)

    def forward(self, x, padding):
        return self.attend(x, x, x, key_padding_mask=padding)[0]


inputs = (torch.randn(3, 5, 16), torch.zeros(3, 5, dtype=torch.bool))
export(Net().eval(), inputs, dynamic_shapes={"x": {1: Dim("time")}, "padding": None})
