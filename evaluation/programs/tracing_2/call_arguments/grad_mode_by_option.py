import torch


def step(x, train):
    with torch.set_grad_enabled(train):
        return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), False)
