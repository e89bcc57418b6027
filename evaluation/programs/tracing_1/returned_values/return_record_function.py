import torch


def step(x):
    return x + 1, torch.profiler.record_function("a")


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
