import torch
from torch import nn


class Net(nn.Module):
    def forward(self, x):
        self.last = x.detach()
        return x * len(vars(self))


torch.compile(Net(), fullgraph=True)(torch.randn(4))
