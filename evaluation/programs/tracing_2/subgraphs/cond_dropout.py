import torch
import torch.nn.functional as F


def step(x):
    return torch.cond(x.sum() > 0, lambda t: F.dropout(t), lambda t: t * 2, (x,))


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
