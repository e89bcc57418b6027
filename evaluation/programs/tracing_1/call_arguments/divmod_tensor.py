import torch


def step(x):
    a, b = divmod(x.shape[1], 3)
    return x * a + b


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
