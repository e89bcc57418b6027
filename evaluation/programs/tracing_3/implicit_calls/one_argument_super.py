import torch


class Base:
    def scale(self):
        return 2


class Child(Base):
    def scale(self):
        return super(type(self), self).scale() + 1


child = Child()


@torch.compile(fullgraph=True)
def f(x):
    return x * child.scale()


f(torch.randn(3, 4))
