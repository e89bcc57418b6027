import torch

x = torch.randn(5, 4)
torch._dynamo.maybe_mark_dynamic(x, 0)
torch.compile(lambda x: sum(x[i] for i in range(x.shape[0])), fullgraph=True)(x)
