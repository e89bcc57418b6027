import torch


def step(x, graph):
    return x + 1


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4), torch.eye(4).to_sparse())
