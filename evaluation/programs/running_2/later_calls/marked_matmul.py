import torch

x = torch.randn(5, 4)
torch._dynamo.mark_dynamic(x, 1)
torch.compile(lambda a, b: a @ b, fullgraph=True)(x, torch.randn(4, 3))
