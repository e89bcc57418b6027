from torch import nn
import numpy as np
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.rate = np.linspace(0, 0.1, 3)[1]

    def forward(self, x):
        return self.proj(x) if self.rate > 0 else x


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
