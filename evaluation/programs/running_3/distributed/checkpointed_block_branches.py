import torch
from torch import nn
from torch.distributed.algorithms._checkpoint.checkpoint_wrapper import (
    checkpoint_wrapper,
)


class Block(nn.Linear):
    def forward(self, x):
        return super().forward(x) if x.sum() > 0 else x


torch.compile(checkpoint_wrapper(Block(4, 4)), fullgraph=True)(torch.randn(2, 4))
