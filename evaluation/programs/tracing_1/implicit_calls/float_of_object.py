import torch

class Rate:
    def __float__(self):
        return 0.5


def step(x):
    return x * float(Rate())


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
