import torch

class Span:
    def __divmod__(self, n):
        print(n)
        return 1, 2


def step(x):
    return x * divmod(Span(), 2)[0]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
