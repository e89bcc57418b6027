import torch

ORDER = reversed([1, 2, 3])


def step(x):
    for n in ORDER:
        x = x + n
    return x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
