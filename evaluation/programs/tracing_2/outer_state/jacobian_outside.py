import torch


def step(x):
    return x.tanh()


compiled = torch.compile(step, fullgraph=True)
out = torch.autograd.functional.jacobian(compiled, torch.randn(3), vectorize=True)
