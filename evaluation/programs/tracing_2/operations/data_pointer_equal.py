import torch


def step(x):
    return x + 1 if x.untyped_storage().size() > 0 else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
