import torch


@torch.compile(fullgraph=True)
def f(x):
    return x.sin()


with torch.autograd.graph.save_on_cpu():
    f(torch.randn(4, requires_grad=True)).sum().backward()
