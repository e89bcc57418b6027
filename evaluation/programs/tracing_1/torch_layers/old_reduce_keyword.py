import torch
import torch.nn.functional as F


def step(x):
    return F.mse_loss(x, x * 2, size_average=False)


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
