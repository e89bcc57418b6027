import torch


def step(x):
    seen = []
    def row(t):
        seen.append(1)
        return t.sum()
    return torch.vmap(row)(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
