import torch
from torch.utils.data import DataLoader


def encode(x):
    state = x.new_zeros(4)
    for t in range(x.shape[1]):
        state = state + x[0, t]
    return state


fast = torch.compile(encode, fullgraph=True)
for sample in DataLoader([torch.randn(n, 4) for n in range(2, 16)]):
    fast(sample)
