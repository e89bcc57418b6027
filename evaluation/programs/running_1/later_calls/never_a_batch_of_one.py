import torch


def norm(x):
    if x.shape[0] == 1:
        print("single sample")
    return x - x.mean()


fast = torch.compile(norm, fullgraph=True)
for rows in (4, 4, 4, 3):
    fast(torch.randn(rows, 3))
