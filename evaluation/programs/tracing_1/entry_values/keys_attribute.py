from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.names = {"a": 1, "b": 2}.keys()

    def forward(self, x):
        return {name: x + 1 for name in self.names}


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
