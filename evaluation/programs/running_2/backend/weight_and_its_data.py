import torch
from torch import nn

net = nn.Linear(4, 4)


def step(w, raw):
    raw.clamp_(-1, 1)
    return (w * 2).sum()


torch.compile(step, fullgraph=True)(net.weight, net.weight.data)
