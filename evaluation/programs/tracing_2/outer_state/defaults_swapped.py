import torch

def head(t, loud=False):
    if loud:
        print(t)
    return t + 1
head.__defaults__ = (True,)


def step(x):
    return head(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
