import torch


def step(parts):
    return sum(parts)


compiled = torch.compile(step, fullgraph=True)
out = compiled({torch.randn(2), torch.randn(2)})
