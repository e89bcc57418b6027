import torch
from torch import nn


class Net(nn.Module):
    def forward(self, x):
        if not self.training and x.sum() > 0:
            return x
        return x.relu()


net = Net()
fast = torch.compile(net, fullgraph=True)
for epoch in range(3):
    for _ in range(30):
        fast(torch.randn(4))
net.eval()
fast(torch.randn(4))
