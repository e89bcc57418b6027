import torch


def gate(x, active):
    return x * 2 if 3 in active else x + 1


fast = torch.compile(gate, fullgraph=True)
active = set()
for i in range(11):
    active.add(i)
    fast(torch.randn(2), active)
