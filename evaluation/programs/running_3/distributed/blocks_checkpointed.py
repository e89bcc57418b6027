import torch
from torch import nn
from torch.distributed.algorithms._checkpoint.checkpoint_wrapper import (
    checkpoint_wrapper,
)

blocks = nn.ModuleList(nn.Sequential(nn.Linear(4, 4), nn.GELU()) for _ in range(2))
for n, block in enumerate(blocks):
    blocks[n] = torch.compile(checkpoint_wrapper(block, preserve_rng_state=False), fullgraph=True)
x = torch.randn(2, 4)
for block in blocks:
    x = block(x)
x.sum().backward()
