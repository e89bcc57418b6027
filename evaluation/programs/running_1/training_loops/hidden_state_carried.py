import torch
from torch import nn

cell = torch.compile(nn.GRUCell(4, 4), fullgraph=True)
state = torch.zeros(2, 4)
for _ in range(5):
    state = state.detach()
    for _ in range(3):
        state = cell(torch.randn(2, 4), state)
    state.sum().backward()
