import torch


def step(x):
    checks = [lambda: x.dim() == 3, lambda: x.sum() > 0]
    return x if all(check() for check in checks) else x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
