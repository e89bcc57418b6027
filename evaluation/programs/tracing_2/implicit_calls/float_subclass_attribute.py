from torch import nn
import torch

class Rate(float):
    pass


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.rate = Rate(0.5)

    def forward(self, x):
        return x * self.rate


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
