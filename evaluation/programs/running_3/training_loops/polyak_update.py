import torch
from torch import nn

online, target = nn.Linear(4, 4), nn.Linear(4, 4)


@torch.no_grad()
def update(tau):
    for ours, theirs in zip(online.parameters(), target.parameters()):
        theirs.lerp_(ours, tau)


update = torch.compile(update, fullgraph=True)
for _ in range(20):
    update(0.005)
