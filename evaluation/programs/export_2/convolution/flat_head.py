import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(1, 4, 3), nn.ReLU(), nn.MaxPool2d(2))
        self.head = nn.Linear(4 * 7 * 7, 10)

    def forward(self, x):
        return self.head(self.features(x).flatten(1))


export(
    Net().eval(),
    (torch.randn(2, 1, 16, 16),),
    dynamic_shapes=({2: Dim("height", min=8), 3: Dim("width", min=8)},),
)
