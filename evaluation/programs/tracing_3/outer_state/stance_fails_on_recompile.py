import torch


@torch.compile(fullgraph=True)
def f(x):
    return x + 1


f(torch.randn(4))
with torch.compiler.set_stance("fail_on_recompile"):
    f(torch.randn(4, 2))
