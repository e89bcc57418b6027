import torch


def check(x):
    assert x.shape[0] < 100, f"too long: {x.shape[0]}"
    return x + 1


fast = torch.compile(check, fullgraph=True)
fast(torch.randn(2))
fast(torch.randn(3))
