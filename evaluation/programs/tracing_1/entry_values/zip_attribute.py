from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.pairs = zip((1, 2), (3, 4))

    def forward(self, x):
        return sum(x * a + b for a, b in self.pairs)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
