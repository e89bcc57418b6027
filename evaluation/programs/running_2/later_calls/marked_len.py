import torch

x = torch.randn(5, 2)
torch._dynamo.mark_dynamic(x, 0)
torch.compile(lambda x: x / len(x), fullgraph=True)(x)
