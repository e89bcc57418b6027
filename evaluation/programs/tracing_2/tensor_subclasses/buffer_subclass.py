from torch import nn
import torch

class Table(torch.Tensor):
    pass


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.register_buffer("table", torch.ones(8).as_subclass(Table))

    def forward(self, x):
        return x * self.table


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
