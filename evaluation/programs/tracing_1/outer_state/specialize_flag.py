import torch


def step(x):
    return x.tanh()


torch._dynamo.config.specialize_int = True
compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
