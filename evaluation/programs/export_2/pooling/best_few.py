import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, scores):
        return scores.topk(min(10, scores.size(1)), dim=1).values.mean(1)


export(Net(), (torch.randn(2, 30),), dynamic_shapes=({1: Dim("boxes", max=300)},))
