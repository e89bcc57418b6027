import torch


def step(x):
    return x * len({1, 2} ^ {2, 3})


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
