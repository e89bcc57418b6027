import torch


class Base:
    pass


@torch.compile(fullgraph=True)
def f(x):
    class Local(Base):
        scale = 2

    return x * Local.scale


f(torch.randn(3, 4))
