import torch


class Table(dict):
    def __missing__(self, key):
        return len(key)


table = Table()


@torch.compile(fullgraph=True)
def f(x):
    return x * table["abc"]


f(torch.randn(3, 4))
