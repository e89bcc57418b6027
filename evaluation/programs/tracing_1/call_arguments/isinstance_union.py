import torch


def step(x):
    return x + 1 if isinstance(x, int | torch.Tensor) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
