import collections

import torch


def move(item):
    if isinstance(item, (list, tuple)):
        return type(item)(move(each) for each in item)
    if isinstance(item, dict):
        return type(item)((k, move(v)) for k, v in item.items())
    return item.double()


@torch.compile(fullgraph=True)
def f(x):
    return move(collections.OrderedDict(a=[x, (x, x)]))


f(torch.randn(3, 4))
