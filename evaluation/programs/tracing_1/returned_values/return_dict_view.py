import torch


def step(x):
    return {"a": x + 1}.items()


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
