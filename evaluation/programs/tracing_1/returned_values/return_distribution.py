import torch


def step(x):
    return torch.distributions.Normal(x, 1.0)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
