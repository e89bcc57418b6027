import torch


def make(gain):
    return torch.compile(lambda x: x * gain, fullgraph=True)


for i in range(12):
    make(1 / (i + 1))(torch.randn(2))
