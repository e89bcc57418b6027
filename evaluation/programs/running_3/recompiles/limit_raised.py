import torch

torch._dynamo.config.cache_size_limit = 32


def tagged(x, split):
    return x + len(split)


tagged = torch.compile(tagged, fullgraph=True)
for n in range(12):
    tagged(torch.randn(3), f"shard{n}")
