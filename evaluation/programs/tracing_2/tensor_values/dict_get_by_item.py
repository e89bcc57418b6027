import torch


def step(x):
    return x * {0: 1.0}.get(x.argmax().item(), 2.0)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
