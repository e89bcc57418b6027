"""A contrastive queue reads its write position from a buffer."""

import torch
import torch.nn.functional as F
from torch import nn


class Queue(nn.Module):
    def __init__(self, room, width):
        super().__init__()
        self.register_buffer("keys", torch.zeros(room, width))
        self.register_buffer("head", torch.zeros(1, dtype=torch.long))

    @torch.no_grad()
    def push(self, keys):
        head = int(self.head)
        self.keys[head : head + len(keys)] = keys
        self.head[0] = (head + len(keys)) % len(self.keys)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.proj = nn.Linear(4, 4)
        self.queue = Queue(8, 4)

    def forward(self, x):
        keys = F.normalize(self.proj(x), dim=1)
        logits = keys @ self.queue.keys.clone().T
        self.queue.push(keys)
        return logits


def inputs():
    return (torch.randn(2, 4),)
