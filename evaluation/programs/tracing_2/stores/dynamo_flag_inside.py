import torch


def step(x):
    torch._dynamo.config.verbose = True
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
