import torch


def step(x):
    return x.type(torch.LongTensor)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
