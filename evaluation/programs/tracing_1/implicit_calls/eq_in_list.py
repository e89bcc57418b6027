import torch

class Box:
    def __init__(self, t):
        self.t = t
    def __eq__(self, other):
        return bool((self.t == other.t).all())


def step(x):
    return x + 1 if Box(x) in [Box(x + 1)] else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
