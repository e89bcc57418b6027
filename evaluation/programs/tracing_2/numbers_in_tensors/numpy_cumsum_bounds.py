from torch import nn
import numpy as np
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.ends = np.cumsum([0, 3, 5])

    def forward(self, x):
        return [x[:, a:b] for a, b in zip(self.ends[:-1], self.ends[1:])]


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
