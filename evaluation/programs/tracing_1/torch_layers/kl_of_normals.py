import torch


def step(x):
    one = torch.distributions.Normal(x, 1.0)
    return torch.distributions.kl_divergence(one, torch.distributions.Normal(0.0, 1.0)) + one.mean


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
