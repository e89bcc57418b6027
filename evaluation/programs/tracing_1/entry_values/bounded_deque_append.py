from torch import nn
import collections
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.recent = collections.deque(maxlen=3)

    def forward(self, x):
        self.recent.append(x.detach())
        return x + 1


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
