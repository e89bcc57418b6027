import torch


def step(x):
    return x * complex(1, 2)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
