import dataclasses

import torch
from torch import nn
from torch.export import Dim, export


@dataclasses.dataclass
class Scores:
    values: torch.Tensor


torch.export.register_dataclass(Scores)


class Net(nn.Module):
    def forward(self, x):
        return Scores(x)


export(Net().eval(), (torch.randn(5, 3),), dynamic_shapes=({0: Dim.DYNAMIC},))
