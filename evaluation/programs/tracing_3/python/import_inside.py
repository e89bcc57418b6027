import os

import torch


@torch.compile(fullgraph=True)
def f(x):
    from torch.nn import functional
    import os.path as paths

    return functional.relu(x) * len(paths.sep)


f(torch.randn(3, 4))
