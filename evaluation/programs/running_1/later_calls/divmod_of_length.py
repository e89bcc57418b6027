import torch


def fold(x):
    rows, left = divmod(x.shape[0], 2)
    return x[left:].view(rows, 2)


fast = torch.compile(fold, fullgraph=True)
fast(torch.randn(6))
fast(torch.randn(9))
