import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1 if x.sum() > 0 else x


from concurrent.futures import ThreadPoolExecutor

ThreadPoolExecutor().submit(f, torch.randn(4)).result()
