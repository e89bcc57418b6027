import torch

torch.compile(lambda a, x: torch.special.gammainc(a, x), fullgraph=True)(
    torch.ones(2), torch.ones(2, requires_grad=True)
).sum().backward()
