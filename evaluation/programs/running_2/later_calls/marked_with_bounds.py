import torch

x = torch.randn(5, 2)
torch._dynamo.mark_dynamic(x, 0, min=2, max=64)
torch.compile(lambda x: x * 2 if x.shape[0] < 10 else x + 1, fullgraph=True)(x)
