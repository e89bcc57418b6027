import torch

class Mask:
    def __init__(self, t):
        self.t = t
    def __bool__(self):
        return bool(self.t.any())


def step(x):
    return x + 1 if Mask(x > 0) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
