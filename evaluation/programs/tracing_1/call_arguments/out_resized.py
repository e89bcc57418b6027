import torch


def step(x):
    out = torch.empty(2, 2)
    torch.add(x, 1, out=out)
    return out


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
