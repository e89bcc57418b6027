import torch

class Sized:
    def __class_getitem__(cls, t):
        return 2 if t.sum() > 0 else 1


def step(x):
    return x * Sized[x]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
