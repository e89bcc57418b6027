import torch
from torch import nn

head = nn.Linear(4, 4)


def logits(x):
    out = head(x)
    out /= 0.7
    out[:, 0] = -1e9
    return out.log_softmax(-1)


torch.compile(logits, fullgraph=True)(torch.randn(2, 4))
