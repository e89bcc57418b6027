import torch


def attend(x):
    if x.shape[0] > 10:
        return x[: int(x.abs().argmax())] if x.sum() > 0 else x
    return x * 2


fast = torch.compile(attend, fullgraph=True)
for n in range(2, 13):
    fast(torch.randn(n))
