import torch


def make():
    held = torch.ones(4)

    @torch.compile(fullgraph=True)
    def f(x):
        nonlocal held
        y = x + held
        del held
        return y

    return f


make()(torch.randn(4))
