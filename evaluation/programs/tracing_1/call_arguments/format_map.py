import torch


def step(x):
    return {"{name}".format_map({"name": "a"}): x + 1}


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
