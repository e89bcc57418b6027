import string

import torch


@torch.compile(fullgraph=True)
def f(x):
    return {string.Template("loss_$n").substitute(n=1): x + 1}


f(torch.randn(3, 4))
