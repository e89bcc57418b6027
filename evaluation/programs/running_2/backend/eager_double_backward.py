import torch

x = torch.randn(3, requires_grad=True)
(slope,) = torch.autograd.grad(
    torch.compile(lambda x: x.sin().sum(), backend="eager", fullgraph=True)(x), x, create_graph=True
)
slope.sum().backward()
