import torch

class Meta(type):
    def __instancecheck__(cls, value):
        print(value)
        return True
class Anything(metaclass=Meta):
    pass


def step(x):
    return x + 1 if isinstance(x, Anything) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
