from torch import nn
import decimal
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.rate = decimal.Decimal("0.5")

    def forward(self, x):
        return x + 1 if self.rate > 0 else x


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
