import torch


def step(x):
    try:
        return x.logits
    except AttributeError:
        return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
