import functools
import torch

@functools.total_ordering
class Rank:
    def __init__(self, n):
        self.n = n
    def __eq__(self, other):
        return self.n == other.n
    def __lt__(self, other):
        return self.n < other.n


def step(x):
    return x + 1 if Rank(2) >= Rank(1) else x


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
