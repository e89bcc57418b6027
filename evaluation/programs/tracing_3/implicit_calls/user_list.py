import collections

import torch


@torch.compile(fullgraph=True)
def f(x):
    rows = collections.UserList([x, x])
    rows.append(x)
    return torch.stack(list(rows))


f(torch.randn(3, 4))
