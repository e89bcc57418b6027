import torch

class Odd(Exception):
    def __init__(self, width):
        super().__init__(width)
        self.width = width


def step(x):
    try:
        raise Odd(x.shape[1])
    except Odd as error:
        return x / error.width


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
