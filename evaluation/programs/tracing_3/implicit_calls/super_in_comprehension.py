import torch
from torch import nn


class Net(nn.Linear):
    def forward(self, xs):
        return [super(Net, self).forward(x) for x in xs]


torch.compile(Net(4, 4), fullgraph=True)([torch.randn(4)])
