import torch


@torch.compile(fullgraph=True)
def f(x):
    return torch.cond(x.sum() > 0, lambda d: d["x"] + 1, lambda d: d["x"] * 2, ({"x": x},))


f(torch.randn(3, 4))
