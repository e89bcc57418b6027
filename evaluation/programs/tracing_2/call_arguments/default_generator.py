import torch


def step(x):
    return x + torch.rand(8, generator=torch.default_generator)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
