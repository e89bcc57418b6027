import torch

class Base:
    def run(self, t):
        raise NotImplementedError


def step(x):
    try:
        return Base().run(x)
    except NotImplementedError:
        return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
