import torch

fast = torch.compile(lambda x: x.cos(), fullgraph=True)
fast(torch.randn(4))
torch.compiler.set_stance("fail_on_recompile")
fast(torch.randn(4))
fast(torch.randn(5))
