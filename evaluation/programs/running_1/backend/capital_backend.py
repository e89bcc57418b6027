import torch

torch.compile(lambda x: x + 1, backend="Inductor", fullgraph=True)(torch.randn(2))
