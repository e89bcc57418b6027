import torch


@torch.compile(fullgraph=True)
def f(x):
    with torch.autograd.graph.saved_tensors_hooks(lambda t: t, lambda t: t):
        return x.sin()


f(torch.randn(3, requires_grad=True)).sum().backward()
