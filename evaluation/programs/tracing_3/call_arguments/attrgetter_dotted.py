import collections
import operator

import torch
from torch import nn

net = nn.Sequential(collections.OrderedDict(head=nn.Linear(4, 4)))


@torch.compile(fullgraph=True)
def f(x):
    return x @ operator.attrgetter("head.weight")(net) + operator.methodcaller("sum", 0)(x)


f(torch.randn(3, 4))
