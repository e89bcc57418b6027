import torch


def step(x):
    return x + 1 if str(x.device).startswith("cpu") else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
