import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.TransformerEncoderLayer(16, 4, 32, batch_first=True)

    def forward(self, x, padding):
        return self.layer(x, src_key_padding_mask=padding)


axes = {0: Dim("batch"), 1: Dim("time")}
inputs = (torch.randn(3, 5, 16), torch.zeros(3, 5, dtype=torch.bool))
export(Net().eval(), inputs, dynamic_shapes=(axes, axes))
