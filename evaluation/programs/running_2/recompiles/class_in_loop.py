import torch
from torch import nn

for i in range(10):

    class Net(nn.Module):
        gain = 2

        def forward(self, x):
            return x * self.gain

    torch.compile(Net(), fullgraph=True)(torch.randn(2))
