import torch


def step(x):
    count = 0
    def bump():
        nonlocal count
        count += 1
    bump()
    return x * count


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
