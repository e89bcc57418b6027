import collections

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.frames = collections.deque([torch.zeros(4)] * 2, maxlen=2)

    def forward(self, x):
        self.frames.appendleft(x)
        return torch.stack(list(self.frames))


torch.compile(Net(), fullgraph=True)(torch.randn(4))
