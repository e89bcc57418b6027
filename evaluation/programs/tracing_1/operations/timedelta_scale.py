from torch import nn
import datetime
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.span = datetime.timedelta(seconds=2)

    def forward(self, x):
        return x * self.span.total_seconds()


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
