import torch

import pathlib

place = pathlib.Path("runs/a.pt")


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if place.suffix == ".pt" else x


f(torch.randn(3, 4))
