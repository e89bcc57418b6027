import torch

class Meta(type):
    def __len__(cls):
        return 3
class Kinds(metaclass=Meta):
    pass


def step(x):
    return x * len(Kinds)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
