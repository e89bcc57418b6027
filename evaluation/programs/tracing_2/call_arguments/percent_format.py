import torch


def step(x):
    return {"layer%d" % 2: x + 1}


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
