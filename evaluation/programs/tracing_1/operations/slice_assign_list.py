import torch


def step(x):
    parts = [x, x, x]
    parts[1:] = (t + 1 for t in parts[:2])
    return torch.stack(parts)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
