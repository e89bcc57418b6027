import torch


@torch.compile(fullgraph=True)
def f(x):
    return {"{kind}_loss".format_map({"kind": "a"}): x + 1, "{0.ndim}".format(x): x}


f(torch.randn(3, 4))
