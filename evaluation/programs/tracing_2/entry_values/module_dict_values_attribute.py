from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.heads = nn.ModuleDict({"a": nn.ReLU()})
        self.all = self.heads.values()

    def forward(self, x):
        return [head(x) for head in self.all]


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
