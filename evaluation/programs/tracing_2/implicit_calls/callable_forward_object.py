from torch import nn
import torch

class Act:
    def __call__(self, t):
        return t.relu()


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.act = Act()

    def forward(self, x):
        return self.act(x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
