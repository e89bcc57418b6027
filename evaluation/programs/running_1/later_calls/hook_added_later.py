import torch
from torch import nn

layer = nn.Linear(4, 4)
model = nn.Sequential(layer)
fast = torch.compile(model, fullgraph=True)
for _ in range(6):
    fast(torch.randn(2, 4))
layer.register_forward_hook(lambda module, given, out: print(out.mean()))
fast(torch.randn(2, 4))
