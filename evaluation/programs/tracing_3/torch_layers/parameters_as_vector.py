import torch
from torch import nn

layer = nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    return x * nn.utils.parameters_to_vector(layer.parameters()).norm()


f(torch.randn(3, 4))
