import torch
import torch.nn.functional as F


@torch.compile(fullgraph=True)
def f(x):
    return torch.vmap(lambda row: F.dropout(row, 0.5), randomness="different")(x)


f(torch.randn(3, 4))
