import torch


def step(x):
    if torch.is_autocast_enabled("cpu"):
        print("mixed")
    return x + 1


fast = torch.compile(step, fullgraph=True)
for _ in range(7):
    fast(torch.randn(2))
with torch.autocast("cpu"):
    fast(torch.randn(2))
