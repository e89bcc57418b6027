import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, scores, mask):
        scores = scores * 0.5
        scores.masked_fill_(mask, -1e9)
        return scores.softmax(-1)


inputs = (torch.randn(3, 7), torch.zeros(3, 7, dtype=torch.bool))
export(Net(), inputs, dynamic_shapes=({1: Dim("time")}, None))
