import torch


class Registry:
    only = None

    def __new__(cls):
        if cls.only is None:
            cls.only = super().__new__(cls)
        return cls.only


Registry().scale = 2


@torch.compile(fullgraph=True)
def f(x):
    return x * Registry().scale


f(torch.randn(3, 4))
