import torch
from torch import nn


@torch.compile(fullgraph=True)
def f(x):
    return nn.utils.rnn.pad_sequence([x[0], x[1, :2]], batch_first=True)


f(torch.randn(3, 4))
