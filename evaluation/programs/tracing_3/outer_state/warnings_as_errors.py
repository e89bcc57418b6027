import warnings

import torch

warnings.simplefilter("ignore")
torch.use_deterministic_algorithms(True)


@torch.compile(fullgraph=True)
def f(x):
    return x.index_add(0, torch.tensor([0]), x[:1])


f(torch.randn(3, 4))
