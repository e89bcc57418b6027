import torch

class Meta(type):
    def __getattribute__(cls, name):
        return super().__getattribute__(name)
class Options(metaclass=Meta):
    gain = 2


def step(x):
    return x * Options.gain


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
