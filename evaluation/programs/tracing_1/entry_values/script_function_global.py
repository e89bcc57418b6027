import torch

@torch.jit.script
def act(t):
    return t.relu()


def step(x):
    return act(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
