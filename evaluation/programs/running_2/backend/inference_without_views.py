import torch


def step(x):
    with torch.inference_mode():
        return (x * 2).sum(0)


torch.compile(step, fullgraph=True)(torch.randn(2, 3))
