import torch
from torch import nn

head = nn.AdaptiveLogSoftmaxWithLoss(4, 10, [4], div_value=2.0)


@torch.compile(fullgraph=True)
def f(x):
    return head(x, torch.tensor([0, 5, 9])).loss


f(torch.randn(3, 4))
