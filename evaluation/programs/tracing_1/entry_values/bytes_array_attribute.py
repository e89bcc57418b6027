from torch import nn
import numpy as np
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.tags = np.array([b"a", b"b"])

    def forward(self, x):
        return x * self.tags.shape[0]


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
