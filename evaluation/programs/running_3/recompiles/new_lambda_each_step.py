import torch


def apply(x, function):
    return function(x) + 1


apply = torch.compile(apply, fullgraph=True)
for _ in range(14):
    apply(torch.randn(3), lambda each: each.relu())
