import torch


def step(x):
    return torch.cond(x.shape[0] > 2, lambda t: t, lambda t: t + 1, (x,))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
