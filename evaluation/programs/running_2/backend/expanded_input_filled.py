import torch


def fill(x):
    x.fill_(1)
    return x + 1


torch.compile(fill, fullgraph=True)(torch.zeros(1, 4).expand(3, 4))
