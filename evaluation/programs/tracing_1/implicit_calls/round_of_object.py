import torch

class Rate:
    def __round__(self, digits=None):
        return 2


def step(x):
    return x * round(Rate())


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
