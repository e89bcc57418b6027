import torch
from torch import nn


def passthrough(graph, inputs):
    return graph.forward


layer = nn.Linear(4, 4)
torch.compile(lambda x: layer(x).relu(), backend=passthrough, fullgraph=True)(
    torch.randn(2, 4)
).sum().backward()
