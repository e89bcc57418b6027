import itertools
import torch


def step(x):
    return [x[:, a:b] for a, b in itertools.pairwise((0, 3, 8))]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
