import torch


def step(rows):
    return sum(i * row for i, row in rows)


compiled = torch.compile(step, fullgraph=True)
out = compiled(enumerate([torch.randn(2), torch.randn(2)]))
