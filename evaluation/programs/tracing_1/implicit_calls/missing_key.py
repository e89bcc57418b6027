import torch

class Table(dict):
    def __missing__(self, key):
        print(key)
        return 1
TABLE = Table()


def step(x):
    return x * TABLE["a"]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
