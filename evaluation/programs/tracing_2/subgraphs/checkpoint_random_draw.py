from torch import nn
from torch.utils.checkpoint import checkpoint
import random
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)

    def forward(self, x):
        return checkpoint(lambda t: self.proj(t) * random.uniform(0, 1), x, use_reentrant=False)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
