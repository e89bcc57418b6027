import torch


def step(x):
    return torch.einsum(",".join(["ij"] * 2) + "->i", x, x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
