import torch

class Gap:
    def __abs__(self):
        print("abs")
        return 2


def step(x):
    return x * abs(Gap())


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
