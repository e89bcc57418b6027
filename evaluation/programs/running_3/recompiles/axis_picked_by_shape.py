import torch


def normalise(x, dim):
    return x / x.square().mean(dim, keepdim=True)


normalise = torch.compile(normalise, dynamic=False, fullgraph=True)


def update(weight):
    dim = -1 if weight.sum() > 0 else -2
    return normalise(weight, dim)


for _ in range(200):
    update(torch.randn(3, 4))
