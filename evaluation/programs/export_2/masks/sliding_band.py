import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, scores):
        t = scores.size(-1)
        band = torch.ones(t, t, dtype=torch.bool).tril().triu(-3)
        return torch.where(band, scores, torch.finfo(scores.dtype).min).softmax(-1)


time = Dim("time")
export(Net(), (torch.randn(2, 7, 7),), dynamic_shapes=({1: time, 2: time},), strict=True)
