from torch import nn
import numpy as np
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.depth = np.max([1, 2])

    def forward(self, x):
        for _ in range(self.depth):
            x = self.proj(x)
        return x


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
