import torch


def step(x):
    rows = (row for row in x.unbind(0))
    return x + 1, lambda: next(rows)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
