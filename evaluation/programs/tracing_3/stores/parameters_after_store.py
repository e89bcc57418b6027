import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 4)

    def forward(self, x):
        self.last = x.detach()
        return self.layer(x.to(next(self.parameters()).dtype))


torch.compile(Net(), fullgraph=True)(torch.randn(4))
