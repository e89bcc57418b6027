from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.blocks = nn.Sequential(nn.ReLU(), nn.Tanh()).children()

    def forward(self, x):
        for block in self.blocks:
            x = block(x)
        return x


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
