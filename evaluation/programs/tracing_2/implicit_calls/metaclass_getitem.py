import torch

class Meta(type):
    def __getitem__(cls, name):
        print(name)
        return 2
class Table(metaclass=Meta):
    pass


def step(x):
    return x * Table["a"]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
