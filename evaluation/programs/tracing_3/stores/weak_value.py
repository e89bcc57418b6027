import weakref

import torch

cache = weakref.WeakValueDictionary()


@torch.compile(fullgraph=True)
def f(x):
    y = x + 1
    cache["last"] = y
    return y


f(torch.randn(3, 4))
