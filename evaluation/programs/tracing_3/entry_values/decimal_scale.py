import torch

import decimal

rate = decimal.Decimal("0.5")


@torch.compile(fullgraph=True)
def f(x):
    return x * float(rate)


f(torch.randn(3, 4))
