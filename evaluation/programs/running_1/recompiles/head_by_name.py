import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.heads = nn.ModuleDict({f"t{i}": nn.Linear(4, 2) for i in range(10)})

    def forward(self, x, task):
        return self.heads[task](x)


net = Net()
fast = torch.compile(net, fullgraph=True)
for task in net.heads:
    fast(torch.randn(2, 4), task)
