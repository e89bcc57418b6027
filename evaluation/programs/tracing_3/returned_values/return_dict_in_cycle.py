import torch


@torch.compile(fullgraph=True)
def f(x):
    made = {"x": x + 1}
    made["self"] = made
    return made


f(torch.randn(3, 4))
