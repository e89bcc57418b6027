import torch


def step(x, storage):
    return x * storage.nbytes()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), torch.ones(2).untyped_storage())
