import torch


def make(name):
    def named(x):
        return {name: x.relu()}

    return torch.compile(named, fullgraph=True)


for i in range(10):
    make(f"layer{i}")(torch.randn(2))
