import torch

class Parts(list):
    def total(self):
        return sum(self)


def step(x):
    return Parts([x, x + 1]).total()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
