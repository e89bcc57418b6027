import torch


def combine(x, **extra):
    return x + sum(extra.values())


fast = torch.compile(combine, fullgraph=True)
for i in range(10):
    fast(torch.randn(2), **{f"term{i}": torch.randn(2)})
