import torch


def scale(x, tag):
    return x * len(tag)


for i in range(12):
    torch._dynamo.reset()
    torch.compile(scale, fullgraph=True)(torch.randn(2), "x" * i)
