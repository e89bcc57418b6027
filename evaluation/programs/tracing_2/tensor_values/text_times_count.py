import torch


def step(x):
    return x + len("a" * int(x.argmax()))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
