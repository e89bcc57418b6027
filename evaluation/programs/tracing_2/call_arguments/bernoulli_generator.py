import torch

RNG = torch.Generator()


def step(x):
    return x.sigmoid().bernoulli(generator=RNG)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
