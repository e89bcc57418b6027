import torch


def step(x):
    return x.to(dtype=torch.promote_types(x.dtype, torch.float64), memory_format=torch.contiguous_format)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
