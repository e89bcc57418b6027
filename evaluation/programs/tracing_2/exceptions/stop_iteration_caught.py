import torch


def step(x):
    rows = iter(x.unbind(0))
    total = 0
    while True:
        try:
            total = total + next(rows)
        except StopIteration:
            return total


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
