import torch

options = {"scale": 2}
options["all"] = options


@torch.compile(fullgraph=True)
def f(x):
    return x * options["all"]["scale"]


f(torch.randn(3, 4))
