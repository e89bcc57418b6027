import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(3 * 8 * 8, 2)

    def forward(self, x):
        return self.head(F.interpolate(x, (8, 8), mode="bicubic").flatten(1))


export(Net().eval(), (torch.randn(2, 3, 16, 20),), dynamic_shapes=({2: Dim("h"), 3: Dim("w")},))
