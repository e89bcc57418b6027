import torch
from torch import nn

net = nn.Sequential(nn.Linear(4, 4), nn.Dropout())


@torch.compile(fullgraph=True)
def f(x):
    net.apply(lambda m: setattr(m, "p", 0.2) if isinstance(m, nn.Dropout) else None)
    return net(x)


f(torch.randn(3, 4))
