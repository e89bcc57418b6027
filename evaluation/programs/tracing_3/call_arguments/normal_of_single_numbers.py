import torch


@torch.compile(fullgraph=True)
def f(x, spread):
    return torch.normal(x.mean(), 0.1) + torch.normal(0.0, spread)


f(torch.randn(3), torch.tensor(1.0))
