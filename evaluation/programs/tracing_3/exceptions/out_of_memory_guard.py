import torch


@torch.compile(fullgraph=True)
def f(x):
    try:
        return x @ x.T
    except torch.cuda.OutOfMemoryError:
        torch.cuda.empty_cache()
        return x


f(torch.randn(3, 4))
