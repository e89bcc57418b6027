import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(50, 8), nn.Embedding(32, 8)

    def forward(self, ids):
        places = torch.arange(ids.size(1), device=ids.device).expand_as(ids)
        return self.words(ids) + self.places(places)


export(
    Net().eval(),
    (torch.randint(0, 50, (2, 7)),),
    dynamic_shapes=({0: Dim("batch"), 1: Dim("time")},),
    strict=True,
)
