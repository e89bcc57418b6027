import torch

class Image(torch.Tensor):
    pass


def step(x):
    return x * 2


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4).as_subclass(Image))
