import torch


def step(x):
    return torch.while_loop(lambda n, t: n < 3, lambda n, t: (n + 1, t * 2), (torch.tensor(0), x))[1]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
