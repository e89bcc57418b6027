import torch
from torch import nn


@torch.compile(fullgraph=True)
def f(x):
    return nn.CrossEntropyLoss(weight=torch.ones(4), label_smoothing=0.1)(x, torch.zeros(3).long())


f(torch.randn(3, 4))
