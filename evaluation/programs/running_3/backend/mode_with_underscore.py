import torch
from torch import nn

torch.compile(nn.Linear(4, 4), mode="reduce_overhead", backend="inductor", fullgraph=True)(
    torch.randn(2, 4)
)
