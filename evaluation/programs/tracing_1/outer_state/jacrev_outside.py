import torch


def step(x):
    return x.tanh()


compiled = torch.compile(step, fullgraph=True)
out = torch.func.jacrev(compiled)(torch.randn(3))
