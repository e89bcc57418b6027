import operator
import torch


def step(x):
    return operator.methodcaller("relu")(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
