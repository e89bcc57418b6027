import torch
from torch import nn


class Net(nn.Module):
    def forward(self, x):
        self.register_buffer("last", x.detach(), persistent=False)
        return x + self.last


torch.compile(Net(), fullgraph=True)(torch.randn(4))
