import torch


def step(x):
    return x + 1 if "float" in str(x.dtype) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
