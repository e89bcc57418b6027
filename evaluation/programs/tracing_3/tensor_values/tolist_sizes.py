import torch

sizes = torch.tensor([1, 2])


@torch.compile(fullgraph=True)
def f(x):
    return [part.sum() for part in x.split(sizes.tolist())]


f(torch.randn(3, 4))
