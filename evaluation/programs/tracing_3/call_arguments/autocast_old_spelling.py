import torch


@torch.compile(fullgraph=True)
def f(x):
    with torch.cpu.amp.autocast():
        return x @ x.T


f(torch.randn(3, 4))
