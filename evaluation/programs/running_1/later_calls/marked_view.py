import torch

x = torch.randn(6, 4)
torch._dynamo.mark_dynamic(x, 0)
torch.compile(lambda x: x.view(3, 8) + 1, fullgraph=True)(x)
