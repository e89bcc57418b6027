import torch
from torch import nn

cell = nn.Linear(4, 4)


def roll_out(x):
    states = torch.zeros(3, 4)
    for t in range(1, 3):
        states[t] = cell(states[t - 1]) + x
    return states


torch.compile(roll_out, fullgraph=True)(torch.randn(4))
