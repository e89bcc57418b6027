from torch import nn
import numpy as np
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.mode = np.array(["sum", "mean"])[0]

    def forward(self, x):
        return x.sum() if self.mode == "sum" else x.mean()


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
