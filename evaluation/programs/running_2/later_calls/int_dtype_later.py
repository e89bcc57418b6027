import torch


def step(x):
    if not x.is_floating_point():
        print("casting")
    return x.float() + 1


fast = torch.compile(step, fullgraph=True)
for _ in range(7):
    fast(torch.randn(2))
fast(torch.arange(2))
