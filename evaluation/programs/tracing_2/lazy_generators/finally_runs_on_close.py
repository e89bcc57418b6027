import torch

def rows(t):
    try:
        yield t + 1
        yield t
    finally:
        print("closed")


def step(x):
    stream = rows(x)
    first = next(stream)
    stream.close()
    return first


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
