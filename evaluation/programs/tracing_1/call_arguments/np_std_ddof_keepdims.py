import torch


def step(x):
    a = x.numpy()
    return torch.from_numpy(a / a.std(axis=1, ddof=1, keepdims=True))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
