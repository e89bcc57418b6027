import torch


def step(x):
    names = sorted({"b": 1, "a": 2}.items(), key=lambda pair: pair[1], reverse=True)
    return x * names[0][1]


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
