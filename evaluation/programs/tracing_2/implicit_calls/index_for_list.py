import torch

class Slot:
    def __index__(self):
        return 1


def step(x):
    return [x, x + 1][Slot()]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
