from torch import nn
import re
import torch


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(8, 8)
        self.pattern = re.compile("pro.*")

    def forward(self, x):
        for name, child in self.named_children():
            if self.pattern.match(name):
                x = child(x)
        return x


model = Model()
compiled = torch.compile(model, fullgraph=True)
out = compiled(torch.randn(4, 8))
