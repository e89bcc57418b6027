from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.stream = self.numbers() if hasattr(self, "numbers") else (n for n in range(9))

    def forward(self, x):
        return x * next(self.stream)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
