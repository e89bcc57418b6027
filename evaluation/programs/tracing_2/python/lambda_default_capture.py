import torch


def step(x):
    acts = [lambda t, n=n: t + n for n in range(2)]
    return acts[1](x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
