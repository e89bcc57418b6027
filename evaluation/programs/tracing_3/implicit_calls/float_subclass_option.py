import torch
import torch.nn.functional as F


class Rate(float):
    pass


rate = Rate(0.1)


@torch.compile(fullgraph=True)
def f(x):
    return F.dropout(x, rate) * rate


f(torch.randn(3, 4))
