import torch


def step(x):
    return torch.stack(sum([[x], [x + 1]], start=[]))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
