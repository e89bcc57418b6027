import torch

class Point:
    __slots__ = ("a", "b")
    def __init__(self, a, b):
        self.a, self.b = a, b


def step(x):
    return Point(x + 1, x).a


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
