from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.pool = nn.FractionalMaxPool2d(2, output_ratio=0.5)

    def forward(self, x):
        return self.pool(x[None])


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
