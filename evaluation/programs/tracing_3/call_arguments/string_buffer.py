import io

import torch


@torch.compile(fullgraph=True)
def f(x):
    text = io.StringIO()
    text.write("a")
    return x + 1


f(torch.randn(3, 4))
