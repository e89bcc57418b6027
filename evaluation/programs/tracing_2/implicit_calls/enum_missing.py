import enum
import torch

class Mode(enum.Enum):
    A = "a"
    @classmethod
    def _missing_(cls, value):
        print(value)
        return cls.A


def step(x):
    return x + 1 if Mode("b") is Mode.A else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
