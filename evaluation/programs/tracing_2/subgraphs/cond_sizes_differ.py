import torch


def step(x):
    return torch.cond(x.sum() > 0, lambda t: t[:2].clone(), lambda t: t + 1, (x,))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
