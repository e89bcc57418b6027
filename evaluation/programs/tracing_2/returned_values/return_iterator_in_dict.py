import torch


def step(x):
    return {"rows": (row + 1 for row in x.unbind(0))}


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
