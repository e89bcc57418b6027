import torch
from torch import nn

layer = nn.Linear(4, 1)
torch.compile(lambda x, keep: layer(x).sigmoid()[keep].prod(), fullgraph=True)(
    torch.randn(3, 4), torch.tensor([True, False, True])
).backward()
