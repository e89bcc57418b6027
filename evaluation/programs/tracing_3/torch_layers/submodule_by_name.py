import torch
from torch import nn

net = nn.Sequential(nn.Sequential(nn.Linear(4, 4)))


@torch.compile(fullgraph=True)
def f(x):
    return net.get_submodule("0.0")(x) + net.get_parameter("0.0.bias")


f(torch.randn(3, 4))
