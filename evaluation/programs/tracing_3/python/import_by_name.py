import torch

import importlib


@torch.compile(fullgraph=True)
def f(x):
    return importlib.import_module("torch").relu(x)


f(torch.randn(3, 4))
