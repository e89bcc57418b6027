import torch

torch.vmap(torch.compile(lambda x: x.sin().sum(), fullgraph=True))(torch.randn(3, 2))
