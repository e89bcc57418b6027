from torch import nn
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.alpha = nn.Parameter(torch.tensor(0.5))

    def forward(self, x):
        return torch.add(x, x, alpha=self.alpha.item())


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
