import torch

class Meta(type):
    def __instancecheck__(cls, value):
        return bool(value.sum() > 0)
class Positive(metaclass=Meta):
    pass


def step(x):
    return x + 1 if isinstance(x, Positive) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
