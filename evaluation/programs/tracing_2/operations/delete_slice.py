import torch


def step(x):
    parts = list(x.unbind(0))
    del parts[::2]
    return torch.stack(parts)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
