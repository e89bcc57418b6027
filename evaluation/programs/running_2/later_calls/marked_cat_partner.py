import torch

x = torch.randn(5, 2)
torch._dynamo.mark_dynamic(x, 0)
torch.compile(lambda a, b: torch.cat([a, b], dim=1), fullgraph=True)(x, torch.randn(5, 3))
