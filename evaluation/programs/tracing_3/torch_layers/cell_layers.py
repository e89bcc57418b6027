import torch
from torch import nn

cell = nn.LSTMCell(4, 4)


@torch.compile(fullgraph=True)
def f(x):
    state = None
    for row in x:
        state = cell(row, state)
    return state[0]


f(torch.randn(3, 4))
