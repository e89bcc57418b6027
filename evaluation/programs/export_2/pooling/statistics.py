import torch
from torch import nn
from torch.export import Dim, export


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.score = nn.Conv1d(4, 4, 1)

    def forward(self, x):
        weights = self.score(x).softmax(-1)
        return torch.cat([(x * weights).sum(-1), x.std(-1)], 1)


export(
    Net().eval(), (torch.randn(2, 4, 30),), dynamic_shapes=({0: Dim("batch"), 2: Dim("frames")},)
)
