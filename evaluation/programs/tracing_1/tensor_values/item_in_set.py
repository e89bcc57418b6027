import torch


def step(x):
    return x + 1 if x.argmax().item() in {0, 1} else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
