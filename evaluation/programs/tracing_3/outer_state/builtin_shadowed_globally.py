import torch

import builtins

plain = builtins.abs
builtins.abs = lambda n: print(n) or plain(n)


@torch.compile(fullgraph=True)
def f(x):
    return x * abs(-2)


f(torch.randn(3, 4))
