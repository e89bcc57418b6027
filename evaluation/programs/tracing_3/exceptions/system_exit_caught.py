import sys

import torch


@torch.compile(fullgraph=True)
def f(x):
    try:
        sys.exit(1)
    except SystemExit:
        return x + 1


f(torch.randn(3, 4))
