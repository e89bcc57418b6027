from torch import nn
import numpy as np
import torch
import torch.nn.functional as F


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.rate = np.float64(0.1)

    def forward(self, x):
        return F.dropout(x, self.rate, self.training)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
