import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.heads = nn.ModuleList(nn.Linear(4, 2) for _ in range(3))

    def forward(self, x, task):
        return self.heads[task](x)


fast = torch.compile(Net(), fullgraph=True)
for step in range(300):
    fast(torch.randn(2, 4), step % 3)
