import torch


def step(x):
    return torch.distributions.Beta(x.exp(), 1.0).rsample()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
