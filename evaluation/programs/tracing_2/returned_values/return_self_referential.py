import torch


def step(x):
    table = {"h": x + 1}
    table["all"] = table
    return table


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
