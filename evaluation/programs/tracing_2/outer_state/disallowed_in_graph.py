import torch

torch._dynamo.disallow_in_graph(torch.sin)


def step(x):
    return torch.sin(x)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
