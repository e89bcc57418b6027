import torch

import fractions

ratio = fractions.Fraction(1, 2)


@torch.compile(fullgraph=True)
def f(x):
    return x * float(ratio)


f(torch.randn(3, 4))
