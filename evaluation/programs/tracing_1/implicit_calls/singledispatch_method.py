import functools
import torch

class Head:
    @functools.singledispatchmethod
    def run(self, t):
        return t + 1
HEAD = Head()


def step(x):
    return HEAD.run(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
