import torch


def step(x):
    return x * sorted(x[0].long().tolist())[0]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
