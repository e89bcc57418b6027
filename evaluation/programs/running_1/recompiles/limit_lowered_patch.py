import torch

fast = torch.compile(lambda x, tag: {tag: x + 1}, fullgraph=True)
with torch._dynamo.config.patch(cache_size_limit=2):
    for tag in ("a", "b", "c"):
        fast(torch.randn(2), tag)
