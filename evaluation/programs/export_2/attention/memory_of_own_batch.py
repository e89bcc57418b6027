import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.attend = nn.MultiheadAttention(16, 4, batch_first=True)

    def forward(self, x, memory):
        return self.attend(x, memory, memory, need_weights=False)[0]


shapes = {"x": {0: Dim("queries")}, "memory": {0: Dim("memories")}}
export(Net().eval(), (torch.randn(3, 5, 16), torch.randn(3, 9, 16)), dynamic_shapes=shapes)
