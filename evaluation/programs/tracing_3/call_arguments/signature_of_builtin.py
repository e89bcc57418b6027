import inspect
import operator

import torch


@torch.compile(fullgraph=True)
def f(x):
    return x * len(inspect.signature(operator.add).parameters)


f(torch.randn(3, 4))
