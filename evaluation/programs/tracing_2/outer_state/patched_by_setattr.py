import torch

setattr(torch, "relu", lambda t: t if t.min() > 0 else t.clamp(min=0))


def step(x):
    return torch.relu(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
