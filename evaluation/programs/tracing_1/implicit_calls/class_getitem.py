import torch

class Gain:
    def __class_getitem__(cls, n):
        print(n)
        return n


def step(x):
    return x * Gain[2]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
