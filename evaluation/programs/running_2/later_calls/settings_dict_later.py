import torch

settings = {"trace": False, "gain": 2}


def step(x):
    if settings.get("trace"):
        print(x)
    return x * settings["gain"]


fast = torch.compile(step, fullgraph=True)
for _ in range(7):
    fast(torch.randn(2))
settings.update(trace=True)
fast(torch.randn(2))
