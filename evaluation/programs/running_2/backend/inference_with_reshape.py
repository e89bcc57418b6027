import torch


def step(x):
    with torch.inference_mode():
        return x.reshape(-1) * 2


torch.compile(step, fullgraph=True)(torch.randn(2, 3))
