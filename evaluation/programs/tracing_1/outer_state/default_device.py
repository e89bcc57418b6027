import torch


def step(x):
    return x + torch.ones(8)


torch.set_default_device("cpu")
compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
