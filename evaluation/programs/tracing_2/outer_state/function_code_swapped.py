import torch

def head(t):
    return t + 1
def loud(t):
    print(t)
    return t
head.__code__ = loud.__code__


def step(x):
    return head(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
