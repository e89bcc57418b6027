import torch


def step(x):
    return {"a": x + 1} | {"b": x}


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
