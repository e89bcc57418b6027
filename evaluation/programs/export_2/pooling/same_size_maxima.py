import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, heat):
        peaks = F.max_pool2d(heat, 3, stride=1, padding=1)
        return heat * (peaks == heat)


export(Net(), (torch.rand(2, 3, 8, 10),), dynamic_shapes=({2: Dim("h"), 3: Dim("w")},))
