import torch

torch._dynamo.config.recompile_limit = 100
torch._dynamo.config.accumulated_recompile_limit = 4
fast = torch.compile(lambda x, tag: {tag: x + 1}, fullgraph=True)
for tag in "abcdef":
    fast(torch.randn(2), tag)
