from torch import nn
import numpy as np
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.layers = nn.ModuleList([nn.ReLU(), nn.Tanh()])
        self.pick = np.argmax([0, 1])

    def forward(self, x):
        return self.layers[self.pick](x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
