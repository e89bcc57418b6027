import torch
from torch import nn

torch._dynamo.config.allow_unspec_int_on_nn_module = True


class Net(nn.Module):
    def forward(self, x):
        return x * self.step


net = Net()
fast = torch.compile(net, fullgraph=True)
for net.step in range(14):
    fast(torch.randn(2))
