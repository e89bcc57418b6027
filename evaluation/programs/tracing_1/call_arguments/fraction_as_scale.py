import fractions
import torch


def step(x, scale):
    return x * float(scale)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), fractions.Fraction(1, 3))
