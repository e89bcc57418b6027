from torch import nn
import torch
import weakref

SEEN = weakref.WeakKeyDictionary()


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)

    def forward(self, x):
        SEEN[self.proj] = 1
        return self.proj(x)


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
