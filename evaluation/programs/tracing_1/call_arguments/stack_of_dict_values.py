import torch


def step(x):
    parts = {"a": x, "b": x * 2}
    return torch.stack(list(parts.values()))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
