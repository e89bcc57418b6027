import torch


def step(x):
    picked = x[x > 0]
    assert picked.dim() == 1
    return picked.sum()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
