from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.heads = nn.ModuleDict()

    def forward(self, x):
        try:
            return self.heads["a"](x)
        except KeyError:
            return x + 1


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
