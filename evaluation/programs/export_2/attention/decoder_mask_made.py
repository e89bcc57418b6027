import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.TransformerDecoderLayer(16, 2, 32, batch_first=True)

    def forward(self, x, memory):
        t = x.size(1)
        mask = torch.full((t, t), float("-inf")).triu(1)
        return self.layer(x, memory, tgt_mask=mask)


shapes = ({1: Dim("target")}, {1: Dim("source")})
export(Net().eval(), (torch.randn(2, 5, 16), torch.randn(2, 9, 16)), dynamic_shapes=shapes)
