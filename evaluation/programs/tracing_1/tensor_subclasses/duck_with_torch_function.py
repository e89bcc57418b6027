import torch

class Duck:
    def __init__(self, t):
        self.t = t
    @classmethod
    def __torch_function__(cls, func, kinds, args=(), kwargs=None):
        return func(args[0].t)


def step(x):
    return torch.relu(Duck(x))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
