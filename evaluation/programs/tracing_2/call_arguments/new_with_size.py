import torch


def step(x):
    return x.new(2, 3).zero_()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
