import torch


class Scale:
    def __rmul__(self, other):
        return other * 2


scale = Scale()


@torch.compile(fullgraph=True)
def f(x):
    return x * scale


f(torch.randn(3, 4))
