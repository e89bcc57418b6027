import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        h, w = x.shape[-2:]
        scale = 8 / min(h, w)
        return F.interpolate(x, (int(h * scale), int(w * scale)), mode="bilinear")


export(Net(), (torch.randn(1, 3, 16, 20),), dynamic_shapes=({2: Dim.DYNAMIC, 3: Dim.DYNAMIC},))
