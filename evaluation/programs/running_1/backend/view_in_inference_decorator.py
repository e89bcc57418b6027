import torch


@torch.inference_mode()
def last(x):
    return x[:, -1].softmax(-1)


torch.compile(last, fullgraph=True)(torch.randn(2, 3, 4))
