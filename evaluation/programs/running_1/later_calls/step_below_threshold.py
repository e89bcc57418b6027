import torch


def step(x, i):
    if i > 1000:
        print("late")
    return x + i


fast = torch.compile(step, fullgraph=True)
for i in range(500):
    fast(torch.randn(2), i)
