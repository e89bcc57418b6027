import torch


class Meter:
    def __init__(self):
        self.count = 0


def update(meter, x):
    meter.count += 1
    return x / meter.count


meter, fast = Meter(), torch.compile(update, fullgraph=True)
for _ in range(14):
    fast(meter, torch.randn(2))
