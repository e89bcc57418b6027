"""A mask is built with & and ~ before it selects."""

import torch
import torch.nn.functional as F
from torch import nn


class Model(nn.Module):
    def forward(self, depth, target):
        valid = torch.isfinite(target) & ~(target <= 0)
        return F.l1_loss(depth[valid], target[valid], reduction="sum")


def inputs():
    return torch.rand(2, 4), torch.rand(2, 4) - 0.2
