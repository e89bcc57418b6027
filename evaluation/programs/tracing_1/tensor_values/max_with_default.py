import torch


def step(x):
    return max(x.unbind(0), key=lambda row: row.sum())


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
