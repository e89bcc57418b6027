from torch import nn
import torch
import unittest
import unittest.mock


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.loud = False

    def forward(self, x):
        if self.loud:
            print("forward")
        return self.proj(x)


model = Model()
with unittest.mock.patch.object(model, "loud", True):
    pass
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
