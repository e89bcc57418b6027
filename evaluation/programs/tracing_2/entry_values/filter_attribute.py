from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.trained = filter(lambda p: p.requires_grad, self.proj.parameters())

    def forward(self, x):
        return x + sum(p.sum() for p in self.trained)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
