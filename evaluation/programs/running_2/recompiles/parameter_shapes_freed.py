import torch
from torch import nn

torch._dynamo.config.force_parameter_static_shapes = False
fast = torch.compile(lambda w: w.square().sum(), fullgraph=True)
for n in range(2, 14):
    fast(nn.Parameter(torch.randn(n, 3)))
