import torch


def step(x):
    return zip(x.unbind(0), range(4))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
