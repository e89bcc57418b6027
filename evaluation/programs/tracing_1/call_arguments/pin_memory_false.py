import torch


def step(x):
    return x + torch.zeros(8, pin_memory=False, device=x.device, dtype=x.dtype)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
