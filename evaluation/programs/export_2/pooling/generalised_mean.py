import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.power = nn.Parameter(torch.tensor(3.0))

    def forward(self, x):
        x = x.clamp(min=1e-6).pow(self.power)
        return F.avg_pool2d(x, (x.size(-2), x.size(-1))).pow(1 / self.power)


export(Net(), (torch.rand(2, 3, 8, 10),), dynamic_shapes=({2: Dim("h"), 3: Dim("w")},))
