import torch
import torch.nn.functional as F


def step(x):
    return torch.from_numpy(x.numpy().ravel("F").copy())


compiled = torch.compile(step, fullgraph=True)
out = compiled(torch.randn(4, 8))
