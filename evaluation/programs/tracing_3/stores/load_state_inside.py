import torch
from torch import nn

online, target = nn.Linear(4, 4), nn.Linear(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    target.load_state_dict(online.state_dict())
    return target(x)


f(torch.randn(3, 4))
