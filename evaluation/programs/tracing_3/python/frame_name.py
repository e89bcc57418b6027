import sys

import torch


@torch.compile(fullgraph=True)
def f(x):
    return {sys._getframe().f_code.co_name: x + 1}


f(torch.randn(3, 4))
