import torch

class Count:
    def __init__(self):
        self.n = 0
    def __iter__(self):
        return self
    def __next__(self):
        if self.n == 2:
            raise StopIteration
        self.n += 1
        return self.n


def step(x):
    for n in Count():
        x = x + n
    return x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
