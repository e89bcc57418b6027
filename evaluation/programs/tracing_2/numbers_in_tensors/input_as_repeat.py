import torch


def step(x, n):
    return x.repeat(n, 1)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8), torch.tensor(2))
