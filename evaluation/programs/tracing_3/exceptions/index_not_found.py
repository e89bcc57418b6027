import torch


@torch.compile(fullgraph=True)
def f(x):
    try:
        place = ["a", "b"].index("c")
    except ValueError:
        place = 0
    return x[place]


f(torch.randn(3, 4))
