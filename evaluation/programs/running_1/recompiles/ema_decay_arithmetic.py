import torch


def blend(average, value, decay):
    return average * decay + value * (1 - decay)


fast = torch.compile(blend, fullgraph=True)
average = torch.zeros(4)
for step in range(1, 30):
    average = fast(average, torch.randn(4), min(0.999, (1 + step) / (10 + step)))
