import torch


@torch.compile(fullgraph=True)
def f(x):
    with torch.random.fork_rng():
        return torch.rand_like(x)


f(torch.randn(3, 4))
