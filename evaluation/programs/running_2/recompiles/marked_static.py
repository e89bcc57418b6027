import torch

fast = torch.compile(lambda x: x.tanh(), fullgraph=True)
for n in range(2, 14):
    x = torch.randn(n)
    torch._dynamo.mark_static(x, 0)
    fast(x)
