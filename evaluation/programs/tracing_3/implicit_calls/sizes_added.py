import torch


@torch.compile(fullgraph=True)
def f(x):
    return (
        x.new_ones(x.shape[:1] + (1,) + x.shape[1:])
        + x.new_ones((1,) * 2 + tuple(x.shape))
        + x.new_ones(2 * x.shape[1:2]).sum()
    )


f(torch.randn(3, 4))
