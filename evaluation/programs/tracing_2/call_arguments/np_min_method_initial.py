import torch


def step(x):
    return x + x.numpy().min(initial=0)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
