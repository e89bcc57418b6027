import torch
from torch import nn

cell = nn.GRUCell(4, 4)


def encode(x):
    h = x.new_zeros(x.size(0), 4)
    for t in range(x.size(1)):
        h = cell(x[:, t], h)
    return h


encode = torch.compile(encode, fullgraph=True)
with torch.no_grad():
    for length in range(2, 13):
        encode(torch.randn(2, length, 4))
