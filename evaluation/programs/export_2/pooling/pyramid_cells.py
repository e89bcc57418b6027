import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def forward(self, x):
        return torch.cat([F.adaptive_avg_pool2d(x, n).flatten(1) for n in (1, 2, 4)], 1)


export(
    Net(), (torch.randn(2, 3, 16, 20),), dynamic_shapes=({2: Dim("h", min=8), 3: Dim("w", min=8)},)
)
