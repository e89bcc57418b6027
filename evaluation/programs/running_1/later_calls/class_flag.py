import torch


class Options:
    debug = False


def step(x):
    if Options.debug:
        print(x)
    return x * 2


fast = torch.compile(step, fullgraph=True)
for i in range(8):
    Options.debug = i == 7
    fast(torch.randn(2))
