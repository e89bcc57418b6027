from torch import nn
import collections
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.order = collections.deque([1, 2])

    def forward(self, x):
        return x * self.order[0]


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
