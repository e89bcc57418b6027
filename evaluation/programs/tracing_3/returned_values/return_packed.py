import torch
from torch import nn


@torch.compile(fullgraph=True)
def f(x):
    return nn.utils.rnn.pack_padded_sequence(x[..., None], [4, 2, 1], batch_first=True)


f(torch.randn(3, 4))
