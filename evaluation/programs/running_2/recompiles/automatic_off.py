import torch

torch._dynamo.config.automatic_dynamic_shapes = False
fast = torch.compile(lambda x: x.tanh(), fullgraph=True)
for n in range(2, 12):
    fast(torch.randn(n))
