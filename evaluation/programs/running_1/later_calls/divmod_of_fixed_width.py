import torch


def fold(x):
    rows, left = divmod(x.shape[1], 2)
    return x[:, left:].reshape(-1, rows, 2)


fast = torch.compile(fold, fullgraph=True)
fast(torch.randn(3, 6))
fast(torch.randn(5, 6))
