import torch


def step(x):
    return x.tanh()


compiled = torch.compile(step, fullgraph=True)
out = torch.vmap(lambda row: compiled(row) + 1)(torch.randn(3, 2))
