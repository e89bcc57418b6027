import torch


class Scope:
    def __del__(self):
        print("gone")


@torch.compile(fullgraph=True)
def f(x):
    Scope()
    return x + 1


f(torch.randn(3, 4))
