import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, fine, coarse):
        return fine + F.interpolate(coarse, scale_factor=2.0)


h, w = Dim("h", max=64), Dim("w", max=64)
inputs = (torch.randn(1, 4, 16, 20), torch.randn(1, 4, 8, 10))
export(Net(), inputs, dynamic_shapes=({2: 2 * h, 3: 2 * w}, {2: h, 3: w}))
