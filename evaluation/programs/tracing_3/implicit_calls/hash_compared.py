import torch


class Key:
    pass


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if hash(Key()) > 0 else x


f(torch.randn(3, 4))
